import { expect, test } from "bun:test";
import { JudgeHome, NOTE } from "./judge/support";

async function notedHome(reply = NOTE) {
  const home = new JudgeHome();
  const cwd = home.repository("app");
  home.judge(reply);
  for (const prompt of ["First task", "Second task", "Third task", "Fourth task"]) home.longSession(prompt, { cwd });
  await home.cw("note", "--all", "-y");
  const launch = async (args: string[], env = {}) => {
    home.fakeProgram(args[0]);
    const { stderr } = await home.run(args, { cwd, env });
    return { stderr, ...home.calls(args[0]).at(-1) };
  };
  return Object.assign(home, { cwd, launch });
}

test("context has the newest three notes; with nothing to tell it prints nothing", async () => {
  using home = await notedHome();
  const { stdout } = await home.run(["context"], { cwd: home.cwd });
  expect(stdout).toStartWith("# Earlier work in app\n");
  expect(stdout.match(/^## \w+/gm)).toEqual(["## Fourth", "## Third", "## Second"]);
  expect(stdout).toContain("### Open\n\n- Add a test");
  expect(stdout).not.toContain("<!--");
  expect(await home.json("context", home.cwd, "--limit", "all")).toHaveLength(4);
  expect(await home.cw("context", home.mkdir("other"))).toMatchObject({ code: 1, stdout: "" });
});

test("a new session starts with the notes, bounded", async () => {
  using home = await notedHome(`${NOTE}\n${'- "很长" \\ a line\n'.repeat(20_000)}`);
  const { args, env, stderr } = await home.launch(["claude", "fix the lock"]);
  expect(args).toEqual(["--append-system-prompt", expect.stringContaining("Fourth task"), "fix the lock"]);
  expect(Buffer.byteLength(args[1])).toBeLessThan(10_000);
  expect(env.CW_CONTEXT_ATTACHED).toBe("1");
  expect(stderr).toContain("starting with a briefing and 3 notes on app");
}, 60_000);

test("Codex gets them after the instructions that the user gave it", async () => {
  using home = await notedHome();
  home.write(".codex/config.toml", 'developer_instructions = "Be brief."');
  const { args } = await home.launch(["codex"]);
  expect(Bun.TOML.parse(args[1]).developer_instructions).toStartWith("Be brief.\n\n# Earlier work");
});

test("they stay out of every other launch", async () => {
  using home = await notedHome();
  for (const rest of [
    ["-p", "hi there"],
    ["--continue"],
    ["doctor"],
    ["--resume"],
    ["--version"],
    ["--system-prompt=mine"],
  ]) {
    const { args, env } = await home.launch(["claude", ...rest]);
    expect([args, env.CW_CONTEXT_ATTACHED]).toEqual([rest, undefined]);
  }
  expect(await home.launch(["claude", "--no-context"])).toMatchObject({ args: [], env: { CW_CONTEXT: "off" } });
  expect((await home.launch(["claude"], { CW_CONTEXT: "Off" })).args).toEqual([]);
  expect((await home.launch(["kimi"])).args).toEqual([]);
  expect((await home.launch(["claude"], { CW_VAULT: home.mkdir("no notes") })).args).toEqual([]);
});
