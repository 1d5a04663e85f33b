import { expect, test } from "bun:test";
import { appendFileSync, rmSync, utimesSync } from "node:fs";
import { TempHome } from "../support/home";
import { conversation, expectDamageReported } from "./documented-support";

const FILE = ".aider.chat.history.md";
const run = (time, ...lines) => `\n# aider chat started at 2026-09-21 ${time}\n\n${lines.join("\n")}\n`;
const history = run("10:00:00", "#### add retry  ", "", "Done.");

async function listed(home, cwd = home.dir, env = {}) {
  return JSON.parse((await home.run(["sessions", "--json", "--tool", "aider"], { cwd, env })).stdout);
}

test.each([
  ["as written", (text) => text],
  ["with a further space after a notice", (text) => text.replace("a.ts  \n\n#### /run", "a.ts   \n\n#### /run")],
  ["with a BOM and CRLF", (text) => `\ufeff${text.trimStart().replaceAll("\n", "\r\n")}`],
])("a history %s: commands and headings in a reply are not turns", async (_, saved) => {
  using home = new TempHome();
  const lines = [
    "> Model: gpt-5 with diff edit format  ",
    "",
    "#### /add a.ts  ",
    "",
    "#### /ask add retry  ",
    "#### twice  ",
  ];
  const reply = ["", "#### Step 1", "> a quotation", "", "> Applied edit to a.ts  ", "", "#### /run make  "];
  home.write(FILE, saved(run("10:00:00", ...lines, ...reply)));
  expect(await conversation(home, "aider")).toEqual([
    "user: add retry\ntwice",
    "assistant: #### Step 1\n> a quotation",
    `edit: ${home.path("a.ts")}`,
    "result: Applied edit to a.ts",
    "shell: make",
  ]);
});

test("each start is a session, in local time, whose id outlasts later ones", async () => {
  using home = new TempHome();
  const path = home.write(FILE, history);
  utimesSync(path, 1790000000, 1790000000);
  const [first] = await listed(home);
  appendFileSync(path, run("11:00:00", "> Aider v0.86") + run("12:00:00", "#### add a timeout", "Done."));
  expect(await listed(home, home.dir, { TZ: "Asia/Tokyo" })).toMatchObject([
    { title: "add a timeout", turns: 1 },
    { id: first.id, updated: "2026-09-21T01:00:00.000Z" },
  ]);
});

test("a repository is found from inside it, then stays listed from anywhere, until its history is deleted", async () => {
  using home = new TempHome();
  const path = home.write(`app/${FILE}`, history);
  home.mkdir("app/.git");
  expect(await listed(home)).toEqual([]);
  expect(await listed(home, home.mkdir("app/src/deep"))).toMatchObject([{ cwd: home.path("app") }]);
  await home.cw("index");
  rmSync(home.path(".cache"), { recursive: true });
  expect(await listed(home)).toMatchObject([{ title: "add retry", kept: false }]);
  rmSync(path);
  expect(await listed(home)).toMatchObject([{ title: "add retry", kept: true }]);
});

test("a history that this run does not look at is not shown as deleted", async () => {
  using home = new TempHome();
  const env = { AIDER_CHAT_HISTORY_FILE: home.write("logs/chat.md", history) };
  await home.run(["index"], { env });
  expect(await listed(home, home.dir, env)).toMatchObject([{ kept: false }]);
  expect((await listed(home)).filter((session) => session.kept)).toEqual([]);
});

test.each(["sessions", "index"])("cw %s finds a history where another agent has worked", async (command) => {
  using home = new TempHome();
  home.write(`app/${FILE}`, history);
  home.session("claude", { cwd: home.path("app"), steps: [{ user: "fix the lock" }] });
  await home.cw(command);
  expect(await listed(home)).toMatchObject([{ title: "add retry" }]);
});

test("the config may name the directory or the file, and either is listed once", async () => {
  using home = new TempHome();
  home.write(`app/${FILE}`, history);
  home.write(".config/crossweave/config.json", JSON.stringify({ stores: { aider: ["~/app", `~/app/${FILE}`] } }));
  expect(await listed(home)).toHaveLength(1);
  expect(await listed(home, home.path("app"))).toHaveLength(1);
});

test("a damaged history costs one warning line and a doctor failure", async () => {
  using home = new TempHome();
  await expectDamageReported(home, (garbage) => home.write(FILE, garbage));
});

test("a model's reasoning is no part of its reply", async () => {
  using home = new TempHome();
  const [open, close] = ["<thinking-content-7b3e>", "</thinking-content-7b3e>"];
  home.write(
    FILE,
    run("10:00:00", "#### add retry  ", open, "Let me see.", close, "Done.", "#### again  ", open, "Hm"),
  );
  expect(await conversation(home, "aider")).toEqual(["user: add retry", "assistant: Done.", "user: again"]);
});
