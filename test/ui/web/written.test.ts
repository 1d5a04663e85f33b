import { describe, expect, test } from "bun:test";
import { pathToFileURL } from "node:url";
import { Random } from "../../../scripts/made-up/random";
import { entryOf, stepsOf } from "../../../src/ui/web/entries";
import { codeBlock } from "../../../src/ui/web/view/code";
import { TempHome } from "../../support/home";
import { noBrowser, serve, useBrowser } from "./support";

const open = useBrowser();

function bodyOf(role, text) {
  const [step] = stepsOf([{ role, text, time: 0, turn: 1 }]);
  return entryOf(step, "").body;
}

/** Gives what a reader sees, with an item's number and a box's tick. */
function seen(tree) {
  if (typeof tree === "string") return tree;
  if (Array.isArray(tree)) return tree.map(seen).join("");
  const { value, checked } = tree.attributes;
  return (value ? `${value}. ` : "") + (checked ? "[x] " : "") + seen(tree.children);
}

const tagsOf = (trees) => trees.flatMap((tree) => (tree.tag ? [tree.tag, ...tagsOf(tree.children)] : []));

test.each([
  "pkg/__init__.py and __main__ and _private_",
  "2*3*4 and 2**3**4 and (a)*(b)*(c)",
  "src/*.ts, lib/*.js and src/**/*.tsx",
  "rm build/* dist/*",
  "*.ts,*.js and '**/node_modules/**'",
  "SELECT COUNT(*) FROM a; SELECT COUNT(*) FROM b",
  "char *a, *b; int** p",
  "(.*)-(.*) and /* one */ and /** two */",
  "-*- coding: utf-8 -*-",
  "* * * * * backup",
  ">>> print(1)",
  ">= 3",
  "[ERROR]: timeout",
  "[^1]: note",
  "C:\\Users\\me\\.config\\_x and \\\\server\\share and \\d+\\.\\*",
  "handlers[0](event.target) and [x](y)",
  "&amp; &lt;b&gt; &#65;",
  "about ~5 to ~10, or a~b~c",
  "+ added",
  "1. one\n1. again\n7. seven",
  "see https://example.test/a_b_c?x=1&y=(2).",
])("a reply shows %j as it was written", (text) => {
  const body = bodyOf("assistant", `**Note**\n\n${text}`);
  expect(seen(body)).toBe(`Note\n${text}`);
  expect(tagsOf(body)).toContain("strong");
});

test("a link shows its address, and leads there only on the web", () => {
  const body = bodyOf("assistant", "[a.ts](/app/a.ts:12) and [docs](https://example.test/a_b)");
  expect(seen(body)).toBe("a.ts (/app/a.ts:12) and docs (https://example.test/a_b)");
  expect(tagsOf(body)).toEqual(["p", "span", "small", "a", "small"]);
});

test("Markdown that is meant as such is still drawn", () => {
  const text =
    "# Title\n\n*one* **two:** 这是**三**的 ~~four~~ `five`\n\n> six\n\n- [x] seven\n\n```ts a=b\nlet c\n```";
  const tags = "h3 p em strong strong del code blockquote p ul li input figure figcaption pre code span";
  expect(tagsOf(bodyOf("assistant", text)).join(" ")).toBe(tags);
});

test.each([
  ["**Fix**/**Test**", "p strong strong"],
  ["**use `*args` or `**kwargs`**, **--force** and **src/**", "p strong code code strong strong"],
  ["**one *two* three** and ***four***", "p strong em em strong"],
  ["* **one**\n  * two\n\n***", "ul li strong ul li hr"],
])("the stars of %j are markup", (text, tags) => {
  expect(tagsOf(bodyOf("assistant", text)).join(" ")).toBe(tags);
});

test("coloured code keeps every character, in nothing but spans", () => {
  const parts = [..."\"'`\\#<>&\n ", "//", "/*", "*/", "<!--", "--", "<script>", "if", "a: ", "7", "é"];
  const random = new Random(7);
  for (let round = 0; round < 2000; round++) {
    const code = `${Array.from({ length: round % 20 }, () => random.pick(parts)).join("")}.`;
    const block = codeBlock(code, random.pick(["ts", "py", "yaml", "html", "sql"]));
    expect(seen(block)).toBe(code);
    expect(tagsOf([block]).filter((tag) => tag !== "span")).toEqual(["pre", "code"]);
  }
});

test("no letter or digit of a message is missing from what is shown", () => {
  const marks = [
    ..."* ** _ __ ~ ~~ ` ``` \\ | [ ] ( ) ]( ]: ![ < > & ; &# # \" ' : = - . ^ $ \ufdd0 \0 http:// mailto: www. @".split(
      " ",
    ),
    ...[" ", " ", "\t", "\n", "\n", "\n\n", "\r\n", "\n    ", "\n- ", "\n- [x] ", "\n3. ", "\n12) ", "\n> ", "\n## "],
    ...["\n```", "\n```\n", "\n~~~", "\n---\n", "\n| a | b |\n|-|-|\n| ", " | ", "](https://e.test/", ' "t")'],
  ];
  const words = ["a", "Zeta", "7", "2027", "é", "握手", "amp", "x41"];
  const letters = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");
  const random = new Random(20);
  let drawn = 0;
  for (let round = 0; round < 5000; round++) {
    const text = Array.from({ length: 1 + (round % 30) }, () => random.pick(random.pick([marks, words]))).join("");
    for (const role of ["user", "assistant"]) expect(letters(seen(bodyOf(role, text))), text).toBe(letters(text));
    if (bodyOf("assistant", text)[0]?.attributes?.class !== "verbatim") drawn++;
  }
  // Showing everything as plain text would pass too.
  expect(drawn).toBeGreaterThan(4000);
});

function writeSession(home: TempHome) {
  const session = home.session("claude", {
    steps: [
      { user: "Fix pkg/__init__.py, where 2*3*4 is **wrong**:\n```py\nreturn 24 # product\n```\nThanks" },
      { reply: "[ERROR]: timeout\n\n| command | use |\n|-|-|\n| `ls | wc` | count |" },
      { edit: "db/query.sql", from: "-- comment\n-- /old/path", to: "SELECT 1" },
    ],
  });
  const record = (type, part) => ({
    type,
    timestamp: new Date(++session.clock).toISOString(),
    message: { content: [part] },
  });
  const call = (id, name, input) => record("assistant", { type: "tool_use", id, name, input });
  const result = (id, content) => record("user", { type: "tool_result", tool_use_id: id, content });
  const todos = [
    { content: "drop it", status: "cancelled" },
    { content: "first line\n- [x] second line", status: "pending" },
  ];
  session.addRecords([
    call("edit", "Edit", { file_path: "a.ts", old_string: "1", new_string: "2" }),
    result("edit", "3 tests FAILED"),
    result("early", "came first"),
    call("early", "Bash", { command: "quick" }),
    call("todo", "TodoWrite", { todos }),
    call("plan", "ExitPlanMode", { plan: "Split the **parser**." }),
    result("plan", "User has approved your plan."),
    call("ask", "AskUserQuestion", { questions: [{ question: "Which port?", options: [{ label: "8080" }] }] }),
    { ...result("ask", "User has answered."), toolUseResult: { answers: { "Which port?": "9090" } } },
  ]);
  return session;
}

async function expectAsWritten({ page, complaints }) {
  const texts = (selector) => page.locator(selector).allTextContents();
  await page.getByText("3 tests FAILED").waitFor();
  expect(await texts("#turn-1 .verbatim")).toEqual(["Fix pkg/__init__.py, where 2*3*4 is **wrong**:", "Thanks"]);
  expect(await texts("#turn-1 :is(.keyword, .comment)")).toEqual(["return", "# product"]);
  expect(await texts("#entry-1 :is(.prose > p, td)")).toEqual(["[ERROR]: timeout", "ls | wc", "count"]);
  expect(await texts("#entry-2 .removed")).toEqual(["--- comment", "--- /old/path"]);
  expect(await texts("#entry-2 .added .keyword")).toEqual(["SELECT"]);
  expect(await texts("#entry-4 pre")).toEqual(["quick", "came first"]);
  expect(await texts("#entry-5 li")).toEqual(["drop it", "first line - [x] second line"]);
  expect([await texts("#entry-5 s"), await page.locator("#entry-5 :checked").count()]).toEqual([["drop it"], 0]);
  expect(await texts("[data-label=plan] strong, [data-label=question] li, [data-label=answer] .prose")).toEqual([
    "parser",
    "8080",
    "9090",
  ]);
  expect(await texts("[data-label=approved]")).toEqual(["Plan approved"]);
  expect(complaints).toEqual([]);
}

describe.skipIf(noBrowser)("what was written is shown", () => {
  test("on the page", async () => {
    using home = new TempHome();
    writeSession(home);
    await using web = await serve(home);
    await using tab = await open(web.link);
    await tab.page.click(".row");
    await expectAsWritten(tab);
  });

  test("in an exported file", async () => {
    using home = new TempHome();
    const { stdout } = await home.cw("show", writeSession(home).id, "--html");
    await using tab = await open(pathToFileURL(home.write("session.html", stdout)).href);
    await expectAsWritten(tab);
  });
});
