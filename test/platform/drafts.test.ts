import { describe, expect, test } from "bun:test";
import { readdirSync, symlinkSync, utimesSync } from "node:fs";
import { dirname } from "node:path";
import { listFiles } from "../../src/platform/files";
import { canKill, canMount, killedAt, runUnder, withMounts } from "../faults/faults";
import { available, exec, installOld, scriptRelease, serve } from "../features/upkeep/support";
import { TempHome } from "../support/home";
import { until } from "../support/until";

const RCLONE = available("rclone");
const RENAMES = "rename,renameat,renameat2";
const HANDOFFS = ".cache/crossweave/handoffs";

const hiddenIn = (folder: string) => readdirSync(folder).filter((name) => name.startsWith("."));
const draftsIn = (home: TempHome) => listFiles(home.dir).filter((path) => /\.tmp\b/.test(path));

function homeWithSession() {
  const home = new TempHome();
  home.session("claude", { id: "abc-1", steps: [{ user: "carve the gargoyle" }, { reply: "Done." }] });
  home.fakeProgram("kimi");
  if (RCLONE) symlinkSync(RCLONE, home.path(home.bin, "rclone"));
  return home;
}

describe.if(canKill)("what a killed command leaves", () => {
  test.each([
    ["handoffs/", "handoff abc-1 kimi"],
    [".kimi-code/", "handoff abc-1 kimi"],
    [".crossmem/", "export --out .crossmem"],
    ...(RCLONE ? [["sync/", "sync --remote ./box"]] : []),
  ])("in %s goes when cw %s runs again", async (folder, line) => {
    const args = line.split(" ");
    for (let nth = 1; ; nth++) {
      using home = homeWithSession();
      expect((await runUnder(home, killedAt(RENAMES, nth), args)).signal).toBe("SIGKILL");
      if (!draftsIn(home).some((path) => path.includes(folder))) continue;
      expect((await home.cw(...args)).code).toBe(0);
      return expect(draftsIn(home)).toEqual([]);
    }
  });

  test("of a session goes when that is forgotten", async () => {
    using home = homeWithSession();
    await home.cw("index");
    await runUnder(home, killedAt(RENAMES, 1), ["handoff", "abc-1", "kimi"]);
    expect(hiddenIn(home.path(HANDOFFS))).toHaveLength(1);
    await home.cw("forget", "abc-1", "-y");
    expect(hiddenIn(home.path(HANDOFFS))).toEqual([]);
  });

  test.if(canMount)("stays if the command ran in a container, whose pids mean nothing here", async () => {
    using home = homeWithSession();
    await home.cw("index");
    const container = withMounts('"$@" || true', "pf");
    await runUnder(home, [...container, ...killedAt(RENAMES, 1)], ["export", "--out", "shared"]);
    const left = hiddenIn(home.path("shared"));
    expect(left).toHaveLength(1);
    expect((await home.cw("export", "--out", "shared")).code).toBe(0);
    expect(hiddenIn(home.path("shared"))).toEqual(left);
  });
});

test.skipIf(process.platform === "win32")("an update's draft stays while it runs, and goes after a kill", async () => {
  using home = new TempHome();
  const waits = 'if mkdir "$HOME/first"; then while [ -d "$HOME/first" ]; do sleep 0.1; done; fi; echo "cw 9.0.0"';
  using server = await serve(await scriptRelease("9.0.0", waits));
  const cw = installOld(home);
  const running = Bun.spawn([cw, "update"], { env: { ...home.env, ...server.env }, stderr: "ignore" });
  await until(() => home.exists("first"));
  await exec(home, [cw, "update", "--check"], { env: server.env });
  expect(hiddenIn(dirname(cw))).toHaveLength(1);
  running.kill("SIGKILL");
  await running.exited;
  expect((await exec(home, [cw, "update"], { env: server.env })).stdout).toContain("to 9.0.0");
  expect(readdirSync(dirname(cw))).toEqual(["cw"]);
});

test("an idle draft of cw 0.1.0 goes, and a recent one and the user's own files stay", async () => {
  using home = homeWithSession();
  const own = [".notes.md.4711.tmp", ".qa.jsonl.tmp", ".qa.jsonl.4711.tmp.bak"];
  for (const name of [...own, ".qa.jsonl.4711.tmp"]) utimesSync(home.write(`out/${name}`, "text"), 1e9, 1e9);
  home.write("out/.qa.jsonl.4712.tmp", "text");
  await home.cw("export", "--out", "out");
  expect(hiddenIn(home.path("out")).sort()).toEqual([...own, ".qa.jsonl.4712.tmp"].sort());
});
