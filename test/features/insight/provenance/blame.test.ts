import { expect, test } from "bun:test";
import { join } from "node:path";
import { parseLineRange } from "../../../../src/features/insight/provenance/blame";
import { onWindows } from "../../../support/catalog";
import { TempHome } from "../../../support/home";
import { call, commit, git, HOUR, repository, START } from "./support";

const HEAD = 'import { open } from "node:fs";\n';
const ACQUIRE = "function acquireLock(path) {\n  return open(path, 'wx');\n}\n";
const RELEASE = "function releaseLock(handle) {\n  handle.closeQuietly();\n}\n";

function edit(home: TempHome, file: string, hours: number, from: string, to: string) {
  const steps = [{ user: "work on the lock" }, { edit: file, from, to }];
  return home.session("claude", { cwd: home.path("shop"), start: START + hours * HOUR, steps });
}

async function blamed(home: TempHome, ...args: string[]) {
  const { stdout, stderr } = await home.run(["blame", "--json", ...args], { env: { PATH: process.env.PATH } });
  expect(stderr).toBe("");
  return JSON.parse(stdout).map((run) => [run.from, run.to, run.session?.id ?? null, run.evidence, run.sure]);
}

test("text tells two sessions in one commit apart, through a formatter, CRLF and a rename", async () => {
  using home = new TempHome();
  const root = repository(home);
  home.write("shop/lock.js", HEAD);
  commit(home, root, START - 50 * HOUR);
  const first = edit(home, "lock.js", 0, HEAD, HEAD + ACQUIRE);
  const second = edit(home, "lock.js", 1, "", RELEASE);
  const formatted = (HEAD + ACQUIRE.replaceAll("'", '"').replace("  ", "\t") + RELEASE).replaceAll("\n", "\r\n");
  home.write("shop/lock.js", `${formatted}export const typedByHand = true;\r\n`);
  commit(home, root, START + 2 * HOUR);
  git(home, root, ["mv", "lock.js", "锁.js"]);
  commit(home, root, START + 3 * HOUR);
  const rewrite = home.session("claude", { cwd: root, start: START + 4 * HOUR, steps: [{ user: "rewrite it" }] });
  const content = `${home.read("shop/锁.js")}export const notCommittedYet = 1;\n`;
  rewrite.addRecords([call("w", { file_path: join(root, "锁.js"), content }, rewrite.clock)]);
  home.write("shop/锁.js", content);

  expect(await blamed(home, "shop/锁.js")).toEqual([
    [1, 1, null, null, false],
    [2, 4, first.id, "text", true],
    [5, 7, second.id, "text", true],
    [8, 8, null, null, false],
    // A person may have typed it before the file was written whole.
    [9, 9, rewrite.id, "text", false],
  ]);
  expect(await blamed(home, "shop/锁.js", "-L", "4,+2")).toEqual([
    [4, 4, first.id, "text", true],
    [5, 5, second.id, "text", true],
  ]);
});

test("it says when only the time, a fragment or more than one session fits", async () => {
  using home = new TempHome();
  const root = repository(home);
  const timed = edit(home, "a.js", 0, "x", "something else entirely");
  const partial = edit(home, "b.js", 0, "500", "retryDelay * 2");
  edit(home, "c.js", 0, "todo", ACQUIRE);
  const repeated = edit(home, "c.js", 0.5, "todo", ACQUIRE);
  home.write("shop/a.js", RELEASE);
  home.write("shop/b.js", "await sleep(retryDelay * 2);\n");
  home.write("shop/c.js", ACQUIRE);
  commit(home, root, START + HOUR);
  expect(await blamed(home, "shop/a.js")).toEqual([[1, 3, timed.id, "time", false]]);
  expect(await blamed(home, "shop/b.js")).toEqual([[1, 1, partial.id, "fragment", false]]);
  const { stdout } = await home.run(["blame", "shop/c.js"], { env: { PATH: process.env.PATH } });
  expect(stdout).toContain("3 unsure (?): row 2 wrote the same text");
  expect(stdout).toMatch(/^1\? claude {2}\w{8} 2026-03-02 {2}1 {2}function acquireLock/m);
  expect((await home.cw("show", "1")).stdout).toContain(repeated.id);
});

test("a file that git does not have is blamed by text, with its secrets masked", async () => {
  using home = new TempHome();
  repository(home);
  const session = edit(home, "new.js", 0, "", ACQUIRE);
  const key = `-----BEGIN PRIVATE KEY-----\n${"QUJD".repeat(16)}\n-----END PRIVATE KEY-----\n`;
  home.write("shop/new.js", `\ufeff${ACQUIRE}${key}\x1b[2Jthe last line of all`);
  expect((await blamed(home, "shop/new.js"))[0]).toEqual([1, 3, session.id, "text", true]);
  const { stdout } = await home.run(["blame", "shop/new.js", "-L5,7", "--json"], { env: { PATH: process.env.PATH } });
  expect(JSON.parse(stdout)[0].lines).toEqual(["[redacted]", "[redacted]", "the last line of all"]);
});

test.skipIf(onWindows)("no program that the repository names is run", async () => {
  using home = new TempHome();
  const root = repository(home);
  home.write("shop/a.js", ACQUIRE);
  home.write("shop/.gitattributes", "*.js filter=x diff=x\n");
  commit(home, root, START);
  const program = home.fakeProgram("driver");
  for (const key of ["filter.x.clean", "diff.x.textconv", "core.fsmonitor"]) git(home, root, ["config", key, program]);
  expect(await blamed(home, "shop/a.js")).toEqual([[1, 3, null, null, false]]);
  expect(home.calls("driver")).toEqual([]);
});

test("bad input is refused with its cause", async () => {
  using home = new TempHome();
  home.write("a.txt", "one\n");
  home.write("a.bin", "\0\0");
  expect((await home.cw("blame", "none.txt")).stderr).toContain("there is no file");
  expect((await home.cw("blame", ".")).stderr).toContain("is not a file");
  expect((await home.cw("blame", "a.bin")).stderr).toContain("is not UTF-8 text");
  expect((await home.cw("blame", "a.txt", "-L", "2,3")).stderr).toContain("ends at line 1");
  for (const range of ["", "0", "5,2", "a,b", ",", "3,+0"]) expect(() => parseLineRange(range)).toThrow("cannot read");
  expect(["7", "7-9", ",3"].map(parseLineRange)).toEqual([
    { from: 7, to: 7 },
    { from: 7, to: 9 },
    { from: 1, to: 3 },
  ]);
});
