import { expect } from "bun:test";
import { until } from "../../support/until";
import { Repo, test } from "./support";

async function trusted(converge: object) {
  const repo = new Repo();
  repo.configure({ converge });
  await repo.ok("config trust -y");
  return repo;
}

test("a command needs trust, which lapses when it changes", async () => {
  using repo = new Repo();
  const path = await repo.add("a");
  await repo.refuses("check a", "has no test command");
  repo.configure({ converge: { testCommand: 'touch "$HOME/first"' } });
  await repo.refuses("check a", "not trusted");
  expect(repo.home.exists("first")).toBe(false);
  await repo.ok("config trust -y");
  await repo.ok("check", { cwd: path });
  repo.configure({ converge: { testCommand: 'touch "$HOME/second" #\x1b[2K\rfine' } });
  await repo.refuses("check a", "not trusted");
  expect(await repo.ok("config trust --list")).toContain("#\\u{1b}[2K\\u{d}fine");
  expect((await repo.row("a")).check).toBe("stale");

  repo.write(path, { "crossweave.config.json": '\ufeff{"converge": {"testCommand": "touch $HOME/third"}}\r\n' });
  await repo.refuses("check a", `cw config trust in ${path}`);
  expect(["second", "third"].filter((name) => repo.home.exists(name))).toEqual([]);
  await repo.ok("config trust -y", { cwd: path });
  await repo.ok("check a");
  await repo.ok("config trust --revoke");
  await repo.refuses("check a", "not trusted");
  repo.configure({ converge: { requiredCheck: true } });
  await repo.refuses("land a -y", "requiredCheck");
});

test("a verdict belongs to the exact tree, and requireCheck lands only on a fresh pass", async () => {
  using repo = await trusted({ testCommand: "grep -q good b.txt", requireCheck: true });
  const path = await repo.add("a", { "b.txt": "bad\n" });
  await repo.refuses("land a -y", "check has not been run");
  expect((await repo.run("check a")).code).toBe(1);
  await repo.refuses("land a -y", "check failed");

  repo.write(path, { "b.txt": "good\n", "new/secret.txt": "only here" });
  expect((await repo.row("a")).check).toBe("stale");
  const objects = repo.git(repo.root, "count-objects");
  const { tree } = await repo.json("check a");
  expect(repo.git(repo.root, "count-objects")).toBe(objects);
  expect(repo.git(path, "diff", "--cached")).toBe("");
  expect((await repo.row("a")).check).toBe("passed");
  repo.commit(path, {});
  expect(repo.git(path, "rev-parse", "HEAD^{tree}")).toBe(tree);
  expect(await repo.row("a")).toMatchObject({ check: "passed", landing: "ready" });

  repo.commit(path, { "crossweave.config.json": "{}" });
  await repo.refuses("land all -y", "check is stale");
  repo.git(path, "reset", "-q", "--hard", "HEAD~");
  await repo.ok("land a -y");
});

test("a run that changes a tracked file proves nothing, and its output is stored masked", async () => {
  const key = `ghp_${"a1B2".repeat(9)}`;
  using repo = await trusted({ testCommand: "cat b.txt; echo more >> b.txt" });
  await repo.add("a", { "b.txt": `${key}\n` });
  expect(await repo.json("check a")).toMatchObject({ passed: true, tree: null, output: "[redacted]\n" });
  expect((await repo.row("a")).check).toBe("stale");
});

test("a check that hangs is given up, and one that is interrupted gives no verdict", async () => {
  using repo = await trusted({ testCommand: 'sleep 600 & touch "$HOME/started"; wait' });
  await repo.add("a");
  const child = repo.home.spawn(["check", "a"], { cwd: repo.root });
  await until(() => repo.home.exists("started"));
  expect((await repo.row("a")).check).toBe("running");
  child.kill("SIGINT");
  expect(await child.exited).toBe(1);
  expect((await repo.row("a")).check).toBe("none");
  repo.configure({ converge: { testCommand: 'sleep 600 & touch "$HOME/started"; wait', timeoutSeconds: 0.1 } });
  expect(await repo.run("check a")).toMatchObject({ code: 1, stdout: expect.stringContaining("timed out") });
});

test("checking after a turn has to be switched on and trusted", async () => {
  using repo = await trusted({ testCommand: "true" });
  const path = await repo.add("a", { "b.txt": "x" });
  const afterTurn = async () => {
    await repo.ok("notify stop --worker", { cwd: path });
    return (await repo.row("a")).check;
  };
  expect(await afterTurn()).toBe("none");
  repo.configure({ converge: { testCommand: "true", checkAfterTurn: true } });
  expect(await afterTurn()).toBe("none");
  await repo.ok("config trust -y");
  await repo.ok("notify stop", { cwd: path });
  await repo.rowBecomes("a", { check: "passed" });
});
