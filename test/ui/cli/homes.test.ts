import { expect, test } from "bun:test";
import { MadeUpSession } from "../../../scripts/made-up/session";
import { GuiStores } from "../../features/cb/support";
import { TempHome } from "../../support/home";

const PROFILE = "mnt/c/Users/ann";
const steps = [{ user: "fix the installer" }, { reply: "Done." }];
const ids = (rows) => rows.map((row) => row.id);

test("--home lists and searches another home, and its rows resolve afterwards", async () => {
  using home = new TempHome();
  const own = home.session("claude", "at home");
  const away = new MadeUpSession(home.mkdir("old"), "codex", { steps });
  expect(ids(await home.json("search", "installer", "--home", "old"))).toEqual([away.id]);
  expect(ids(await home.json("sessions", "--home", "old", "--home", "~"))).toEqual([away.id, own.id]);
  const shown = await home.run(["show", "1"], { cwd: home.mkdir("elsewhere") });
  expect(shown.stdout).toContain("fix the installer");
  home.fakeProgram("codex");
  await home.cw("1");
  expect(home.calls("codex")).toMatchObject([{ env: { CODEX_HOME: home.path("old/.codex") } }]);

  expect(ids(await home.json("sessions"))).toEqual([own.id]);
  expect(await home.json("search", "installer")).toEqual([]);
  expect((await home.json("show", away.id, "--home", "old")).id).toBe(away.id);
  expect(await home.cw("--home", "nowhere")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("not a folder"),
  });
});

test("homes in the config always count, and this shell's variables do not move their stores", async () => {
  using home = new TempHome();
  const away = new MadeUpSession(home.mkdir("old"), "claude", { steps });
  await home.run(["config", "set", "homes", "."], { cwd: home.path("old") });
  home.env.CLAUDE_CONFIG_DIR = home.path("work");
  expect(ids(await home.json("sessions"))).toEqual([away.id]);
});

test.each(["win32", "darwin", "linux"])("app data is found by the layout of a %s home", async (platform) => {
  using home = new TempHome();
  const gui = new GuiStores(home, PROFILE, platform);
  gui.vscode("aa11", home.dir, Date.now());
  gui.transcript("aa11", "VSCode", [["user", "from the other home"]]);
  expect(await home.json("cb", "--home", PROFILE)).toMatchObject([{ title: "from the other home", cwd: home.dir }]);
  expect((await home.cw("cb", "1", "--dry-run")).stdout).toContain("code ");
});

test.skipIf(process.platform === "win32")(
  "a Windows session is carried into this home, in its mounted directory",
  async () => {
    using home = new TempHome();
    home.mkdir(`${PROFILE}/AppData`);
    const project = home.mkdir("mnt/d/src/app");
    const away = new MadeUpSession(home.path(PROFILE), "claude", {
      id: crypto.randomUUID(),
      cwd: "D:\\src\\app",
      steps,
    });
    home.fakeProgram("claude");
    await home.cw("--home", PROFILE);
    expect(await home.cw("1")).toMatchObject({ code: 1, stderr: expect.stringContaining(`cw ${away.id} claude`) });
    await home.cw("1", "claude");
    const [call] = home.calls("claude");
    expect([call.cwd, call.env.CLAUDE_CONFIG_DIR]).toEqual([project, undefined]);
    expect(await home.json("sessions")).toMatchObject([{ root: home.path(".claude"), cwd: project }]);
  },
);
