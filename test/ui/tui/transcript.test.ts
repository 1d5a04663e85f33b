import { expect, test } from "bun:test";
import { TempHome } from "../../support/home";
import { inTwoTerminals, withBuriedHit, withRun } from "../../support/places";
import { ctrl, KEY, openPicker } from "./support";

function longSession(home: TempHome) {
  const turn = (number: number) => [
    { user: `Question ${number}.` },
    {
      reply: `Answer ${number}. ${number % 300 === 0 ? "A needle." : ""} ${"Words that have to be wrapped. ".repeat(4)}`,
    },
  ];
  return home.session("claude", { steps: Array.from({ length: 900 }, (_, at) => turn(at + 1)).flat() });
}

test("a transcript scrolls, keeps its place through a resize, and goes back to the list", async () => {
  using home = new TempHome();
  longSession(home);
  using ui = await openPicker(home);
  await ui.press(" ", "Answer 1.");
  await ui.press(KEY.end, /100%[\s\S]*Answer 900\./);
  await ui.press(KEY.home + KEY.pageDown.repeat(7), "Question 21.");
  ui.resize(40, 30);
  await ui.waitFor(/Question 21\.[\s\S]*Answer 21\. +Words that have to be *\n/);
  await ui.press("?", /n +next hit[\s\S]*PgDn +a page down/);
  await ui.press("x", "Question 21.");
  await ui.press(KEY.escape, "1 session");
});

test("it opens at the filter's first hit; n and N go round the others", async () => {
  using home = new TempHome();
  longSession(home);
  using ui = await openPicker(home, ["needle"]);
  await ui.press(ctrl("t"), /hit 1 of 3[\s\S]*▸ Answer 300\./);
  await ui.press("n", /hit 2 of 3[\s\S]*▸ Answer 600\./);
  await ui.press("NN", /hit 3 of 3[\s\S]*▸ Answer 900\./);
  await ui.press(`${KEY.home}n`, /▸ Answer 300\./);
  await ui.press("/question 77.\r", /hit 1 of 1[\s\S]*▸ Question 77\./);
  await ui.press("/assistant\r", "no hits");
});

test("a hit in the folded middle of tool output is shown, with colour or without", async () => {
  using home = new TempHome();
  const filler = "an ordinary line\n".repeat(200);
  home.session("codex", { steps: [{ user: "Build it" }, { run: "make", output: `${filler}段错误 here\n${filler}` }] });
  for (const env of [{}, { NO_COLOR: "1" }]) {
    using ui = await openPicker(home, ["段错误"], { env });
    expect(await ui.press(ctrl("t"), "hit 1 of 1")).toMatch(/▸ +段错误 here/);
  }
});

test("it opens at the hit's own place, with the words marked as they were written", async () => {
  using home = new TempHome();
  withBuriedHit(home);
  using ui = await openPicker(home, ["pelicans migartion"]);
  await ui.waitFor('Searched for "migration" instead of "migartion".');
  await ui.press(ctrl("t"), /hit 61 of 101[\s\S]*▸ The pelican migration failed/);
});

test.each([
  ["race condition", "in a subagent's run", "A race condition"],
  ["walrus", "on another branch", "The walrus cache"],
])("%j is marked and opened %s", async (query, mark, line) => {
  using home = new TempHome();
  withRun(home, [{ reply: "A race condition." }]);
  inTwoTerminals(home);
  using ui = await openPicker(home, [query]);
  await ui.waitFor(`[${mark}]`);
  expect(await ui.press(ctrl("t"), `▸ ${line}`)).toMatch(new RegExp(`^ claude +\\[${mark}\\]`));
});

test("the filter and find fold text, and the last word is unfinished until a space follows it", async () => {
  using home = new TempHome();
  home.session("claude", { steps: [{ user: "Die Straße" }, { reply: "A crash in İstanbul" }] });
  using ui = await openPicker(home);
  await ui.press("/cra", "1 match");
  await ui.press(" ", "0 matches");
  await ui.press(`${ctrl("u")}STRASSE`, "1 match");
  await ui.press(ctrl("t"), /▸ Die Straße/);
  await ui.press("/istanbul\r", /▸ A crash in İstanbul/);
});

test("--in and --exact leave only what such a search finds", async () => {
  using home = new TempHome();
  home.session("claude", "a walrus in the title");
  home.session("claude", { steps: [{ user: "other" }, { reply: "a walrus" }] });
  using ui = await openPicker(home, ["walrus", "--in", "replies", "--exact"]);
  expect(ui.rows).toEqual([expect.stringContaining("other")]);
});
