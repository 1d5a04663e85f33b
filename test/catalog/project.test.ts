import { expect, test } from "bun:test";
import { rmSync, symlinkSync } from "node:fs";
import { Catalog } from "../../src/catalog/catalog";
import { listSessions } from "../../src/catalog/sessions/listing";
import { projectOf } from "../../src/catalog/sessions/project";
import { TempHome } from "../support/home";

function git(home: TempHome, cwd: string, ...args: string[]) {
  const settings = ["user.name=test", "user.email=test@example.com", "protocol.file.allow=always"];
  const argv = [Bun.which("git") as string, ...settings.flatMap((setting) => ["-c", setting]), ...args];
  const { success, stderr } = Bun.spawnSync(argv, { cwd: home.mkdir(cwd), env: home.env });
  if (!success) throw new Error(String(stderr));
}

function repository(home: TempHome, path: string) {
  git(home, path, "init");
  git(home, path, "commit", "--allow-empty", "-m", "start");
  return home.path(path);
}

test("a repository, its folders and its worktrees are one project, even once they are gone", () => {
  using home = new TempHome();
  const root = repository(home, "api");
  git(home, "api", "worktree", "add", "../fix");
  git(home, "api", "worktree", "add", "../pruned");
  rmSync(home.path("api/.git/worktrees/pruned"), { recursive: true });
  symlinkSync(home.mkdir("api/src"), home.path("link"), "junction");
  for (const path of ["api", "api/src", "api/deleted/folder", "fix", "fix/src", "pruned", "link"]) {
    expect(projectOf(home.path(path))).toEqual({ root, name: "api", git: true });
  }
});

test("a .git file may be relative and end in CRLF", () => {
  using home = new TempHome();
  const root = repository(home, "api");
  git(home, "api", "worktree", "add", "../fix");
  rmSync(home.path("fix/.git"));
  home.write("fix/.git", "\ufeffgitdir: ../api/.git/worktrees/fix\r\n");
  expect(projectOf(home.path("fix")).root).toBe(root);
});

test("the worktrees of a bare repository are one project", () => {
  using home = new TempHome();
  git(home, ".", "clone", "--bare", repository(home, "origin"), "api.git");
  for (const name of ["one", "two"]) {
    git(home, "api.git", "worktree", "add", `../${name}`);
    expect(projectOf(home.path(name))).toEqual({ root: home.path("api.git"), name: "api", git: true });
  }
});

test("a submodule is a project of its own, with its worktrees", () => {
  using home = new TempHome();
  repository(home, "app");
  git(home, "app", "submodule", "add", repository(home, "origin"), "lib");
  git(home, "app/lib", "worktree", "add", "../../lib-fix");
  for (const path of ["app/lib", "lib-fix"]) expect(projectOf(home.path(path)).root).toBe(home.path("app/lib"));
});

test("any other directory stands for itself", () => {
  using home = new TempHome();
  home.mkdir("notes/.git");
  expect(projectOf(home.mkdir("notes/2027"))).toEqual({ root: home.path("notes/2027"), name: "2027", git: false });
  expect(projectOf("Q:\\code\\api")).toEqual({ root: "Q:\\code\\api", name: "api", git: false });
  expect(projectOf("")).toEqual({ root: "", name: "", git: false });
});

test("the project filter takes in worktrees, and tells two repositories of one name apart", async () => {
  using home = new TempHome();
  const project = repository(home, "work/api");
  git(home, "work/api", "worktree", "add", "../fix");
  const inside = [project, home.path("work/fix")].map((cwd) => home.session("claude", { cwd, steps: [{ user: "a" }] }));
  home.session("claude", { cwd: repository(home, "play/api"), steps: [{ user: "b" }] });
  using catalog = new Catalog(home.host);
  const listed = await listSessions(catalog, { project });
  expect(listed.map(({ id }) => id)).toEqual(inside.map(({ id }) => id).reverse());
});
