import { expect, test } from "bun:test";
import { TerminalRun } from "../../../support/terminal";
import { JudgeHome, NOTE } from "./support";

const posix = test.skipIf(process.platform === "win32");

function radioHome() {
  const home = new JudgeHome();
  const strong = home.session("codex", "the antenna will not tune");
  const weak = home.session("claude", "the reader drops cards");
  const exact = home.session("claude", "nfc lock is lost");
  home.session("claude", "bake bread");
  home.judge((_, items) =>
    ["antenna", "reader"]
      .flatMap((word) =>
        items.filter(([, text]) => text.includes(word)).map(([number]) => `${number}: fixes ${word}.c`),
      )
      .concat("99: an invented row")
      .join("\n"),
  );
  return Object.assign(home, { strong, weak, exact });
}

test("judged hits follow the local ones, strongest first, and take the next row numbers", async () => {
  using home = radioHome();
  expect(await home.json("search", "nfc lock", "--judge", "claude")).toMatchObject([
    { row: 1, id: home.exact.id, match: "exact", why: null },
    { row: 2, id: home.strong.id, match: "judge", why: "fixes antenna.c" },
    { row: 3, id: home.weak.id, match: "judge", why: "fixes reader.c" },
  ]);
  expect((await home.json("show", "2")).id).toBe(home.strong.id);
  const { stdout, stderr } = await home.cw("search", "nfc lock", "--judge", "claude");
  expect(stdout).toMatch(/ 1 .*semantic matches\n.*WHY\n[^\n]* 2 [^\n]*fixes antenna\.c\n/s);
  expect(stderr).toContain("claude saw 3 sessions and picked 2");
  expect((await home.cw("search", "nfc lock", "--judge", "claude", "--why")).stdout).toMatch(/\n +fixes antenna\.c\n/);
});

test("the judge is asked though ten partial matches fill the list, and is shown those that did not fit", async () => {
  using home = radioHome();
  for (let at = 0; at < 12; at++) home.session("claude", `nfc tag ${at}`);
  const { stdout } = await home.cw("search", "nfc lock", "--judge", "claude");
  expect(stdout).toMatch(/ 10 .*semantic matches\n.* 11 [^\n]*fixes antenna\.c/s);
  expect(home.prompts()[0].match(/A passage from it/g)).toHaveLength(3);
});

test("piped, a chosen judge is not asked", async () => {
  using home = radioHome();
  expect(await home.json("search", "nfc lock")).toHaveLength(1);
  await home.cw("search", "nfc lock");
  expect(home.calls("claude")).toEqual([]);
});

posix("on a terminal it is asked, unless --local or --exact", async () => {
  using home = radioHome();
  for (const flag of ["--local", "--exact"]) {
    using local = new TerminalRun(home, ["search", "nfc lock", flag]);
    await local.child.exited;
  }
  expect(home.calls("claude")).toEqual([]);
  using run = new TerminalRun(home, ["search", "nfc lock"], { cols: 90 });
  expect(await run.waitFor("fixes reader.c")).toMatch(/nfc lock is lost.*semantic matches/s);
});

test.each(["API Error: 500 overloaded", "429: too many requests", ""])("the reply %j is no hit", async (reply) => {
  using home = radioHome();
  home.judge(reply);
  const found = await home.cw("search", "nfc lock", "--judge", "claude", "--json");
  expect([found.code, JSON.parse(found.stdout).length]).toEqual([0, 1]);
  expect(found.stderr).toContain("no judge answered");
  expect(await home.cw("search", "zeppelin", "--judge", "claude", "--json")).toMatchObject({ code: 1, stdout: "[]\n" });
});

test("NONE is an answer", async () => {
  using home = radioHome();
  home.judge("NONE");
  const { code, stderr } = await home.cw("search", "zeppelin", "--judge", "claude");
  expect(code).toBe(1);
  expect(stderr).toContain("picked 0");
});

test("a long history costs two calls, which hold old sessions that the index or a note points to", async () => {
  using home = new JudgeHome();
  const [indexed, noted, chinese, forgotten] = [
    "the quartz oscillator drifts",
    "first of all",
    "排查握手失败",
    "a quartz secret",
  ].map((prompt) => home.session("claude", prompt));
  home.judge(NOTE);
  await home.note(noted);
  await home.cw("forget", forgotten.id, "-y");
  for (let at = 0; at < 130; at++) home.session("claude", `filler number ${at}`);
  home.judge(
    (_, items) =>
      items
        .filter(([, text]) => !text.includes("filler"))
        .map(([number]) => `${number}: it fits`)
        .join("\n") || "NONE",
  );
  const { stdout, stderr } = await home.cw("search", "quartz clocks 握手超时", "--judge", "claude", "--json");
  expect(
    JSON.parse(stdout)
      .map(({ id }) => id)
      .sort(),
  ).toEqual([indexed.id, noted.id, chinese.id].sort());
  expect(home.prompts()).toHaveLength(1 + 2);
  expect(stderr).toContain("saw 100 sessions");
});
