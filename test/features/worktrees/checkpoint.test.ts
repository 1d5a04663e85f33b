import { expect } from "bun:test";
import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  watch,
} from "node:fs";
import { join } from "node:path";
import { until } from "../../support/until";
import { Repo, test } from "./support";

const SAVE = "checkpoint save a";

test("a turn leaves two checkpoints, and nothing in the repository", async () => {
  using repo = new Repo();
  const path = await repo.add("a");
  repo.write(path, { "staged.txt": "s" });
  repo.git(path, "add", "staged.txt");
  const index = () => readFileSync(join(repo.root, ".git/worktrees/a/index"));
  const traces = () => [index(), repo.git(path, "for-each-ref"), repo.git(path, "count-objects")];
  const before = traces();
  const count = async (wanted: number) => (await repo.json("checkpoint list a")).length === wanted;
  await repo.ok("notify prompt --tool claude", { input: JSON.stringify({ cwd: path }) });
  await until(() => count(1));
  repo.write(path, { "b.txt": "edited\n", "key.txt": `ghp_${"a1B2".repeat(9)}\n` });
  await repo.ok("notify stop", { cwd: path });
  await until(() => count(2));
  expect(await repo.json("checkpoint list", { cwd: path })).toMatchObject([
    { number: 1, kind: "turn-start", tool: "claude" },
    { number: 2, kind: "turn-end", changed: 2 },
  ]);
  expect(await repo.ok("checkpoint diff a 1 2")).toMatch(/-b\n\+edited\n[\s\S]*\+\[redacted\]/);
  expect(await repo.ok("checkpoint diff 1 --no-redact", { cwd: path })).toContain("+ghp_a1B2");
  expect(traces()).toEqual(before);
});

test("restore is a dry run until --apply, is exact to the byte, and can be undone", async () => {
  using repo = new Repo({
    ".gitattributes": "* text=auto\n",
    ".gitignore": "*.log\n",
    "dir/x": "x",
    file: "f",
    run: "r",
  });
  const path = await repo.add("a");
  repo.write(path, { "crlf.txt": "a\r\nb\r\n", 'odd "name"\n:*': "odd", "forced.log": "tracked" });
  repo.git(path, "add", "-f", "forced.log");
  repo.git(path, "init", "-q", "nested");
  chmodSync(join(path, "run"), 0o700);
  symlinkSync("file", join(path, "link"));
  await repo.ok(SAVE);
  for (const name of ["dir", "file", "link", 'odd "name"\n:*']) rmSync(join(path, name), { recursive: true });
  chmodSync(join(path, "run"), 0o600);
  const later = { dir: "now a file", "file/y": "now a folder", "crlf.txt": "c\n", "forced.log": "changed" };
  repo.write(path, { ...later, "kept.log": "ignored" });
  const now = (files: object) => Object.keys(files).map((file) => repo.read(path, file));

  expect(await repo.ok("checkpoint restore a 1")).toContain("delete  file/y");
  expect(now(later)).toEqual(Object.values(later));
  expect(await repo.json("checkpoint list a")).toHaveLength(1);
  const { returnPoint } = await repo.json("checkpoint restore a 1 --apply");
  const restored = {
    ...{ "dir/x": "x", file: "f", "crlf.txt": "a\r\nb\r\n", 'odd "name"\n:*': "odd" },
    ...{ "forced.log": "tracked", "kept.log": "ignored" },
  };
  expect(now(restored)).toEqual(Object.values(restored));
  expect([readlinkSync(join(path, "link")), statSync(join(path, "run")).mode & 0o777]).toEqual(["file", 0o700]);
  await repo.ok(`checkpoint restore a ${returnPoint} --apply`);
  expect(now(later)).toEqual(Object.values(later));
  await repo.refuses("checkpoint restore a 9", "no checkpoint 9");
});

test("restore refuses to overwrite an ignored file or write through a symlink", async () => {
  using repo = new Repo();
  const path = await repo.add("a");
  repo.write(path, { "local.conf": "old", "out/x": "x", thing: "t" });
  await repo.ok(SAVE);
  repo.write(path, { "b.txt": "edited", ".gitignore": "*.conf\n", "local.conf": "precious" });
  await repo.refuses("checkpoint restore a 1 --apply", "overwrite the ignored file local.conf");
  expect(repo.read(path, "local.conf")).toBe("precious");
  for (const name of ["local.conf", "thing"]) rmSync(join(path, name));
  repo.write(path, { "thing/deep/y.conf": "precious" });
  await repo.refuses("checkpoint restore a 1 --apply", "overwrite the ignored file thing/deep/y.conf");
  for (const name of ["thing", "out"]) rmSync(join(path, name), { recursive: true });
  symlinkSync(repo.home.mkdir("elsewhere"), join(path, "out"));
  await repo.refuses("checkpoint restore a 1 --apply", "write through the symlink out");
  expect([readdirSync(repo.home.path("elsewhere")), repo.read(path, "b.txt")]).toEqual([[], "edited"]);
  expect(await repo.json("checkpoint list a")).toHaveLength(1);
});

test("a file that the checkpoint ignored is not deleted for being absent from it", async () => {
  using repo = new Repo({ ".gitignore": ".env\nbuild/\n" });
  const path = await repo.add("a");
  repo.write(path, { ".env": "KEY=1", "build/out": "o" });
  await repo.ok(SAVE);
  repo.write(path, { ".gitignore": "", ":extra": "x" });
  await repo.ok("checkpoint restore a 1 --apply");
  expect([".env", "build/out", ":extra"].map((file) => repo.read(path, file))).toEqual(["KEY=1", "o", undefined]);
});

test("an oversized checkpoint is skipped with a note, and no restore goes without a return point", async () => {
  using repo = new Repo();
  repo.configure({ checkpoints: { maxMegabytes: 0.01 } });
  const path = await repo.add("a");
  await repo.ok(SAVE);
  repo.write(path, { "dump.bin": "x".repeat(20_000) });
  await repo.ok("notify stop --worker", { cwd: path });
  expect(await repo.ok("checkpoint list a")).toMatch(/skipped +too large.*dump\.bin/);
  await repo.refuses("checkpoint restore a 2", "was skipped");
  await repo.refuses("checkpoint restore a 1 --apply", "no return point");
  expect(existsSync(join(path, "dump.bin"))).toBe(true);
});

test("the newest 50 are kept, whatever the repository prunes", async () => {
  using repo = new Repo();
  const path = await repo.add("a");
  const first = Bun.SHA1.hash("blob 6\0turn 1", "hex");
  const store = join(path, "../.cw/worktrees/a/checkpoints.git/objects", first.slice(0, 2), first.slice(2));
  for (let turn = 1; turn <= 60; turn++) {
    repo.write(path, { "b.txt": `turn ${turn}` });
    if (turn === 11) repo.commit(path, {});
    await repo.ok(SAVE);
    if (turn === 1) expect(existsSync(store)).toBe(true);
  }
  const numbers = (await repo.json("checkpoint list a")).map(({ number }) => number);
  expect([numbers.length, numbers[0], existsSync(store)]).toEqual([50, 11, false]);
  repo.git(path, "reset", "-q", "--hard", "main");
  repo.git(path, "reflog", "expire", "--expire=now", "--all");
  repo.git(path, "gc", "-q", "--prune=now");
  await repo.ok("checkpoint restore a 11 --apply");
  expect(repo.read(path, "b.txt")).toBe("turn 11");
});

test("a kill during a restore leaves whole files, and a way to either end", async () => {
  const names = Array.from({ length: 1500 }, (_, at) => `many/${at}.txt`);
  const all = (text: string) => Object.fromEntries(names.map((name) => [name, text]));
  using repo = new Repo(all("old"));
  const path = await repo.add("a");
  const contents = () => [...new Set(names.map((name) => repo.read(path, name)))].sort();
  await repo.ok(SAVE);
  repo.write(path, all("new"));
  const child = repo.home.spawn(["checkpoint", "restore", "a", "1", "--apply"], { cwd: repo.root });
  const watcher = watch(join(path, "many"), (event) => event === "rename" && child.kill("SIGKILL"));
  await child.exited;
  watcher.close();
  expect(["old", "new"]).toEqual(expect.arrayContaining(contents()));
  expect((await repo.json("checkpoint list a"))[1]).toMatchObject({ number: 2, kind: "return-point" });
  await repo.ok("checkpoint restore a 2 --apply");
  expect(contents()).toEqual(["new"]);
  await repo.ok("checkpoint restore a 1 --apply");
  expect([contents(), repo.git(path, "status", "--porcelain")]).toEqual([["old"], ""]);
});
