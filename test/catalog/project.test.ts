import { expect, test } from "bun:test";
import { renameSync, rmSync, symlinkSync } from "node:fs";
import { Catalog } from "../../src/catalog/catalog";
import { listSessions } from "../../src/catalog/sessions/listing";
import { parseFilter, parseTime } from "../../src/catalog/sessions/parse-filter";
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

test("an agent's worktree that moved with its repository belongs to the new place", () => {
  using home = new TempHome();
  repository(home, "api");
  git(home, "api", "worktree", "add", ".claude/worktrees/fix");
  renameSync(home.path("api"), home.path("moved"));
  expect(projectOf(home.path("moved/.claude/worktrees/fix")).root).toBe(home.path("moved"));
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
  expect(projectOf("/gone/shop/.claude/worktrees/tax/src").root).toBe(projectOf("/gone/shop").root);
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

test("a project is named by a folder in it or by its name, in a listing and a search", async () => {
  using home = new TempHome();
  const shop = repository(home, "code/Shop");
  git(home, shop, "worktree", "add", "-q", home.path("side"));
  const src = home.mkdir("code/Shop/src");
  const inShop = [shop, home.path("side")].map((cwd) => home.session("claude", { cwd, steps: [{ user: "tax" }] }).id);
  for (const cwd of ["a/api", "b/api"]) home.session("codex", { cwd: home.mkdir(cwd), steps: [{ user: "tax" }] });
  const run = (...args) => home.run([...args, "--json"], { cwd: src });
  for (const args of [
    ["sessions", "--project", "shop"],
    ["."],
    ["ls", "."],
    ["list", "Shop"],
    ["--project"],
    ["search", "--project", "tax"],
    ["search", "--project", "shop", "tax"],
    ["search", "tax", "--project", "shop"],
  ])
    expect(
      JSON.parse((await run(...args)).stdout)
        .map(({ id }) => id)
        .sort(),
    ).toEqual(inShop.sort());
  expect((await run("sessions", "--project", "api")).stderr).toContain("~/a/api, ~/b/api");
  expect((await run("sessions", "--project", "shpo")).stderr).toContain("did you mean shop?");
  expect((await home.run(["sessions", "--cwd"], { cwd: src })).stderr).toContain("--project");
});

test.each(["cw", "an agent"])(
  "a session keeps its project when a worktree that %s made is removed before it is read",
  async (maker) => {
    using home = new TempHome();
    const shop = repository(home, "shop");
    const inShop = (...args) => home.run(args, { cwd: shop });
    if (maker === "cw") await inShop("work", "new", "tax", "--detach");
    const cwd = maker === "cw" ? (await inShop("work", "path", "tax")).stdout.trim() : `${shop}/.claude/worktrees/tax`;
    expect(cwd).toEndWith("tax");
    if (maker === "cw") expect((await inShop("work", "rm", "tax", "-y")).code).toBe(0);
    const { id } = home.session("claude", { cwd, steps: [{ user: "round the tax" }, { reply: "Done." }] });
    expect(await home.json("sessions", "--project", "shop")).toMatchObject([{ id }]);
    expect((await inShop("load")).stdout).toContain("round the tax");
    expect((await home.json("stats")).projects).toMatchObject([{ root: shop }]);
  },
);

test.each([
  ["monday", "since", "2027-01-04T00:00"],
  ["Friday", "since", "2027-01-01T00:00"],
  ["last week", "since", "2026-12-30T00:00"],
  ["3 hours ago", "since", "2027-01-06T09:00"],
  ["2 months", "since", "2026-11-07T12:00"],
  ["22 February", "since", "2026-02-22T00:00"],
  ["monday", "until", "2027-01-04T23:59:59.999"],
])("on a Wednesday, %s as --%s is %s", async (typed, edge, time) => {
  expect(await parseTime(typed, edge, Date.parse("2027-01-06T12:00"))).toBe(Date.parse(time));
});

test.each(["soon", "2027-02-30", "monday blues", "12"])("%s is no time", async (typed) => {
  await expect(parseTime(typed, "since")).rejects.toThrow("cannot read");
});

test("a name finds a project that is new, spelt in two ways or newly joined, and none that has only empty sessions", async () => {
  using home = new TempHome();
  const named = async (project: string) => (await parseFilter(home.host, { project })).project;
  home.session("codex", { cwd: "D:\\Code\\Cart", steps: [{ user: "fill it" }] });
  home.session("codex", { cwd: "d:\\Code\\Cart", steps: [] });
  home.session("claude", { cwd: home.mkdir("work/one"), steps: [{ user: "begin" }] });
  home.session("codex", { cwd: home.mkdir("old/shop"), steps: [] });
  await home.cw("index");
  expect((await named("cart")).toLowerCase()).toBe("d:\\code\\cart");
  await expect(named("shop")).rejects.toThrow('no project is named "shop"');

  home.session("claude", { cwd: home.mkdir("new/shop"), steps: [{ user: "open" }] });
  expect(await named("shop")).toBe(home.path("new/shop"));
  home.session("claude", { cwd: home.mkdir("rival/shop"), steps: [{ user: "open too" }] });
  await expect(named("shop")).rejects.toThrow('several projects are named "shop"');

  repository(home, "api");
  git(home, "api", "worktree", "add", "../work/one");
  expect(await named("api")).toBe(home.path("api"));
});
