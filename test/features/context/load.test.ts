import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { pageOf } from "../../../src/features/context/load/pages";
import { TempHome } from "../../support/home";
import { repository, SECRET } from "./hooks/support";

const POSIX = process.platform !== "win32";

function longSteps() {
  const middle = Array.from({ length: 80 }, (_, at) => [{ user: `step ${at}` }, { reply: "word ".repeat(200) }]);
  return [{ user: `port the parser ${SECRET} ${"log ".repeat(9000)}` }, ...middle.flat(), { reply: "It stops here." }];
}

test("a bundle has the rules, then the project's sessions within the budget, with honest marks", async () => {
  using home = new TempHome();
  const { main, side } = repository(home, "api");
  home.write("api/AGENTS.md", "\ufeffNever push to main.\r\n");
  home.session("claude", { cwd: side, steps: longSteps() });
  const other = home.session("codex", "another project");

  const { stdout } = await home.cw("load", main);
  expect(stdout).toMatch(
    /the file wins.*Never push to main.*port the parser.*chars trimmed.*session elided.*stops here/s,
  );
  for (const absent of [SECRET, "another project"]) expect(stdout).not.toContain(absent);

  const size = async (...args: string[]) => (await home.json("load", main, ...args)).sessions[0].excerpt.length;
  expect(await size()).toBeWithin(6000, 9001);
  expect(await size("--full")).toBeWithin(18_000, 24_001);
  await home.cw("config", "set", "load.mode", "full");
  expect(await size()).toBeWithin(18_000, 24_001);
  expect(await size("--summary")).toBeLessThan(9001);
  expect((await home.json("load", main, "--session", other.id)).sessions).toMatchObject([{ id: other.id }]);
  expect((await home.cw("load", "nowhere")).stderr).toContain("is not a directory");
});

test.if(POSIX)("--write keeps it where git ignores it, and never through a link", async () => {
  using home = new TempHome();
  const git = (...args: string[]) => Bun.spawnSync(["git", ...args], { cwd: home.mkdir("api"), env: home.env });
  git("init", "-q");
  home.session("claude", { cwd: home.path("api"), steps: [{ user: "fix the lock" }] });
  await home.cw("load", home.mkdir("api/src"), "--write", "--out", "copy.md");
  expect(home.read("api/.crossweave/context.md")).toContain("fix the lock");
  expect(home.read("copy.md")).toBe(home.read("api/.crossweave/context.md"));
  expect(git("status", "--porcelain").stdout.toString()).toBe("");

  git("add", "-f", ".crossweave/context.md");
  expect((await home.cw("load", "api", "--write")).stderr).toContain("git tracks");
  symlinkSync(home.mkdir("elsewhere"), `${home.mkdir("web")}/.crossweave`);
  expect((await home.cw("load", "web", "--write")).stderr).toContain("is a link");
});

test.if(POSIX)("guardrails run from the checkout's top down, once each, and never leave it", async () => {
  using home = new TempHome();
  const { main } = repository(home, "api");
  home.write("AGENTS.md", "above the checkout");
  symlinkSync(home.write("api/AGENTS.md", "top"), `${main}/CLAUDE.md`);
  symlinkSync(home.write("diary", "private"), `${main}/GEMINI.md`);
  symlinkSync("QWEN.md", `${main}/QWEN.md`);
  home.write("api/pkg/.claude/CLAUDE.md", "inner");
  expect(await home.json("guardrails", "api/pkg")).toMatchObject([
    { name: "AGENTS.md", text: "top" },
    { name: "pkg/.claude/CLAUDE.md", text: "inner" },
  ]);
});

test("pages are bounded and together hold all that was said", () => {
  const said = Array.from({ length: 3000 }, (_, at) => `w${at}握`).join(" ");
  const messages = [
    { role: "user", text: said, time: 0, turn: 1 },
    { role: "result", text: `${"x".repeat(5000)} needle ${"x".repeat(5000)}`, time: 0, turn: 1 },
  ];
  const { pages } = pageOf(messages, 1, 8000);
  const texts = Array.from({ length: pages }, (_, at) => pageOf(messages, at + 1, 8000).page.text);
  for (const text of texts) expect(Buffer.byteLength(text)).toBeLessThan(8000);
  expect(texts.join("").replace(/## User|\n/g, "")).toContain(said);
  expect(pageOf(messages, { pattern: /needle/ }, 8000).page).toMatchObject({
    number: pages,
    text: expect.stringContaining("needle"),
  });
  expect(pageOf(messages, pages + 1, 8000).page).toBeUndefined();
});
