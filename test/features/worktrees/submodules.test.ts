import { expect } from "bun:test";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Repo, test } from "./support";

const LIB = "vendor/my lib";
const INIT = ["submodule", "-q", "update", "--init", "--recursive"];

/** The project has the submodule `vendor/my lib`, which has the submodule `inner`. */
function withSubmodules() {
  const repo = new Repo();
  const [inner, lib] = ["inner", "lib"].map((folder) => new Repo({ f: "f\n" }, { home: repo.home, folder }).root);
  repo.git(repo.root, "config", "--global", "protocol.file.allow", "always");
  repo.git(lib, "submodule", "-q", "add", inner, "inner");
  repo.commit(lib, {});
  repo.git(repo.root, "submodule", "-q", "add", "--name", "library", lib, LIB);
  repo.git(repo.root, ...INIT);
  repo.commit(repo.root, {});
  const add = async (name: string) => {
    const path = await repo.add(name);
    repo.git(path, ...INIT);
    return path;
  };
  /** Commits in the inner submodule, and records that all the way up. */
  const commitInside = (path: string) => {
    repo.commit(join(path, LIB, "inner"), { f: "changed\n" });
    for (const folder of [join(path, LIB), path]) repo.commit(folder, {});
  };
  return Object.assign(repo, { addWithFiles: add, commitInside });
}

test("commits inside submodules are tested, land with the worktree, and outlast it", async () => {
  using repo = withSubmodules();
  repo.configure({ converge: { testCommand: `grep -q changed '${LIB}/inner/f'` } });
  await repo.ok("config trust -y");
  const [path, other] = [await repo.addWithFiles("a"), await repo.addWithFiles("other")];
  repo.commitInside(path);
  await repo.refuses("work rm a", `commits inside the submodule ${LIB}`);
  expect(await repo.run("land a -y")).toMatchObject({ code: 0, stderr: expect.stringContaining("push it before") });
  await repo.ok("work rm a");
  await repo.ok("work update other");
  const later = await repo.addWithFiles("later");
  expect(repo.git(join(later, LIB), "remote", "get-url", "origin")).toBe(repo.home.path("lib"));
  for (const checkout of [repo.root, other, later]) {
    repo.git(join(checkout, LIB, "inner"), "gc", "-q", "--prune=now");
    expect([repo.read(checkout, `${LIB}/inner/f`), repo.git(checkout, "status", "--porcelain")]).toEqual([
      "changed\n",
      "",
    ]);
  }
  await repo.ok("work rm other later");
  expect(existsSync(other)).toBe(false);
});

test("with no clone in the user's checkout to take a commit, it is refused until it is pushed", async () => {
  using repo = withSubmodules();
  const path = await repo.addWithFiles("a");
  repo.commit(join(path, LIB), { f: "changed\n" });
  repo.commit(path, {});
  repo.git(repo.root, "submodule", "-q", "deinit", "-f", "--all");
  expect((await repo.row("a")).landing).toBe("blocked");
  await repo.refuses("land a -y", `only it has its commits of the submodule ${LIB}`);
  repo.git(join(path, LIB), "push", "-q", "origin", "HEAD:refs/heads/next");
  await repo.ok("land a -y");
  await repo.ok("work rm a");
});

test("a repository that an agent made inside its worktree does not land as a bare pointer", async () => {
  using repo = new Repo();
  const path = await repo.add("a");
  repo.git(path, "init", "-q", "site");
  repo.commit(join(path, "site"), { f: "f" });
  await repo.refuses("land a -y --commit", "a repository inside it (site/)");
  repo.commit(path, {});
  await repo.refuses("land a -y", "only it has its commits of the submodule site");
});

test.each(["whole", "deleted"])(
  "--force keeps a submodule commit that the base records (folder %s)",
  async (folder) => {
    using repo = withSubmodules();
    const path = await repo.addWithFiles("a");
    repo.commitInside(path);
    repo.git(repo.root, "merge", "-q", "cw/a");
    if (folder === "deleted") rmSync(path, { recursive: true });
    repo.git(repo.root, "submodule", "-q", "deinit", "-f", "--all");
    await repo.refuses("work rm a --force", "that only a has");
    repo.git(repo.root, "checkout", "-q", "--detach", "HEAD~");
    repo.git(repo.root, ...INIT);
    repo.git(repo.root, "checkout", "-q", "main");
    await repo.ok("work rm a --force");
    repo.git(repo.root, ...INIT);
    expect(repo.read(repo.root, `${LIB}/inner/f`)).toBe("changed\n");
  },
);

test("work inside a submodule that the worktree does not record is not lost either", async () => {
  using repo = withSubmodules();
  const path = await repo.addWithFiles("a");
  const lib = join(path, LIB);
  repo.git(repo.root, "config", "submodule.library.ignore", "all");
  repo.write(lib, { f: "draft" });
  await repo.refuses("work rm a", `uncommitted changes (${LIB})`);
  repo.git(repo.root, "config", "--unset", "submodule.library.ignore");
  await repo.refuses("land a -y --commit", `a repository inside it (${LIB})`);
  repo.git(lib, "checkout", "-q", "-b", "aside");
  repo.commit(lib, {});
  repo.git(path, ...INIT);
  await repo.refuses("work rm a", "commits inside the submodule");
  repo.git(lib, "branch", "-D", "aside");
  await repo.ok("work rm a");
});
