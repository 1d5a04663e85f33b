import { expect } from "bun:test";
import { join } from "node:path";
import { busyProject } from "../../features/worktrees/busy-project";
import { Repo, test } from "../../features/worktrees/support";
import { until } from "../../support/until";
import { languages } from "../i18n/support";
import { alt, ctrl, KEY, openPicker, PickerRun } from "./support";

const BACK = "Press any key";

test("the rail follows the worktrees as they change, and keeps its selection", async () => {
  using repo = await busyProject();
  using ui = await openPicker(repo.home);
  expect(ui.screen).toContain("Alt-W worktrees");
  const screen = await ui.press(alt("w"), "dark-mode");
  expect(screen).toMatch(/fix-login +idle +- +ready #2 +rate-limit +claude Retry/);
  expect(screen).toContain("conflicts with worktree rate-limit in login.ts");
  await ui.moveTo("jj", "docs");

  await repo.ok("notify ask", { cwd: repo.paths.limit });
  await ui.waitFor(/● rate-limit +asking/);
  repo.write(repo.paths.docs, { "login.ts": "mine\n" });
  await ui.waitFor("1 commit · 1 uncommitted file");
  expect(ui.selected).toContain("blocked");
  expect(ui.screen).toContain("it has uncommitted changes (login.ts)");
  expect(ui.screen).toContain("overlaps with rate-limit in login.ts");
  await repo.ok("work rm fix-login --force");
  await ui.waitUntil(() => !ui.screen.includes("fix-login"));
  expect(ui.selected).toContain("docs");

  expect(await ui.press("?", "Any key goes back.")).toMatch(/L +land all of its project/);
  await ui.press("x", "dark-mode");
  await ui.press(KEY.escape, "1 session");
  ui.type(KEY.escape);
  expect(await ui.child.exited).toBe(0);
});

test("c checks, l lands after asking, and L lands the selected project's", async () => {
  using repo = await busyProject();
  using ui = new PickerRun(repo.home, ["--rail"], { cwd: repo.site.root });
  await ui.waitFor("dark-mode");
  expect(await ui.press("c", BACK)).toContain("12 tests passed");
  await ui.press("x", /fix-login +idle +passed/);

  const before = repo.state;
  await ui.press("l", "Land fix-login on main");
  await ui.press("n\r", /nothing was changed\nPress any key/);
  expect(repo.state).toEqual(before);
  await ui.press("x", "LANDING");
  await ui.press("l", /\[y\/N\] ?$/);
  await ui.press("y\r", /Landed fix-login.*\nPress any key/);
  await ui.press("x", /fix-login +idle +passed +landed.*\n.*rate-limit +idle +- +conflict/);

  await ui.press("L", "Land docs on main");
  await ui.press("y\r", /Landed docs.*\nPress any key/);
  expect([repo.read(repo.root, "login.ts"), repo.read(repo.root, "README.md")]).toEqual(["retry\n", "more\n"]);
});

test("the bottom line offers what a row can do: d shows its diff, l commits what is left, and u updates it", async () => {
  using repo = new Repo(undefined, { folder: "api" });
  const path = await repo.add("a");
  using ui = new PickerRun(repo.home, ["--rail"], { env: { PAGER: "cat" } });
  expect(await ui.waitFor("cw/a")).toContain("Enter open  Esc back");
  repo.write(path, { "b.txt": "mine\n" });
  expect(await ui.waitFor("(cw land --commit api/a)")).toContain("Enter open  l land  d diff  Esc back");
  expect(await ui.press("d", BACK)).toContain("-b\n+mine");
  await ui.press("x", "cw/a");
  await ui.press("l", /\[y\/N\] ?$/);
  await ui.press("y\r", /Landed a.*\nPress any key/);
  repo.commit(path, { "b.txt": "more\n" });
  repo.commit(repo.root, { "b.txt": "theirs\n" });
  await ui.press("x", "Enter open  u update  d diff  Esc back");
  await ui.press("u", "stopped at conflicts in b.txt");
});

test("Enter attaches to the worktree's shell, and detaching comes back with it seen", async () => {
  using repo = new Repo(undefined, { tmux: true, folder: "one/api" });
  const twin = new Repo(undefined, { tmux: true, home: repo.home, folder: "two/api" });
  const paths = [await repo.add("a"), await twin.add("a")];
  for (const cwd of paths) await repo.ok("notify stop", { cwd });
  using ui = new PickerRun(repo.home, ["--rail"]);
  await ui.waitFor("finished 2");
  ui.type(KEY.enter);
  await until(() => repo.tmux("list-clients") !== "");
  ui.type('pwd > "$HOME/where"; tmux detach\r');
  await ui.waitFor("finished 1");
  expect(ui.selected).toContain("idle");
  expect(repo.home.read("where").trim()).toBe((await repo.json("work list"))[0].path);
});

test("with no worktrees it is not offered, and runs and stores nothing", async () => {
  using repo = new Repo();
  for (const program of ["git", "tmux", "ps"]) repo.home.fakeProgram(program);
  using ui = await openPicker(repo.home);
  expect(ui.screen).not.toContain("worktrees");
  await ui.press(alt("w"), "No worktrees yet");
  await ui.press("\rclLj?", "Any key goes back.");
  expect(["git", "tmux", "ps"].flatMap((program) => repo.home.calls(program))).toEqual([]);
  expect(repo.home.exists(".local/share/cw/worktrees")).toBe(false);
});

test("a file's name stays text, a damaged record is told until it is mended, and any size of window will do", async () => {
  using repo = new Repo();
  const name = "x\x1b]0;title\x07\ny";
  const path = await repo.add("a", { [name]: "1" });
  await repo.add("b", { [name]: "2" });
  using ui = new PickerRun(repo.home, ["--rail"]);
  await ui.waitFor("overlaps with b in x");
  expect(ui.raw).not.toContain("]0;title");

  const record = join(path, "../.cw/worktrees/a/worktree.json");
  const whole = repo.home.read(record);
  repo.home.write(record, "{");
  await ui.waitFor(/a +idle +- +unknown/);
  expect(await ui.waitFor("damaged")).toMatch(/b +idle +- +ready/);
  repo.home.write(record, whole);
  await ui.waitFor("overlaps with b");
  for (const [cols, rows] of [
    [2, 1],
    [30, 7],
    [200, 60],
    [80, 24],
  ]) {
    const drawn = ui.raw.length;
    ui.resize(cols, rows);
    await ui.waitUntil(() => ui.raw.includes(`\x1b[${rows};1H`, drawn));
  }
  await ui.moveTo(KEY.end, " b ");
});

test("in every language, the verdicts, the actions and their keys fit 80x24", async () => {
  using repo = await busyProject();
  for (const [tag, { strings }] of languages) {
    const { rail, picker } = strings;
    using ui = new PickerRun(repo.home, ["--rail"], { env: { CW_LANG: tag } });
    const screen = await ui.waitFor("dark-mode");
    for (const text of [rail.columns.overlap, rail.landings.ready, picker.hints.land, picker.hints.help])
      expect(screen, tag).toContain(text);
    expect(screen, tag).toContain(rail.obstacles.clash.replace("{name}", "rate-limit").replace("{files}", "login.ts"));
    expect(await ui.press("?", picker.help.close), tag).toContain(rail.inferredLegend);
  }
});

test("without tmux the shell runs in the foreground, and Ctrl-C ends a check but not the rail", async () => {
  using repo = new Repo();
  repo.configure({ converge: { testCommand: "echo started; sleep 600" } });
  await repo.ok("config trust -y");
  await repo.add("a");
  using ui = new PickerRun(repo.home, ["--rail"]);
  await ui.waitFor("cw/a");
  await ui.press("c", "started");
  await ui.press(ctrl("c"), /no verdict\nPress any key/);
  await ui.press("x", "cw/a");
  await ui.press(KEY.enter, /[>$#] ?$/);
  await ui.press("echo in-$CW_WORKTREE\r", "in-a");
  await ui.press("exit\r", "cw/a");
  ui.type("q");
  expect(await ui.child.exited).toBe(0);
});
