import { expect, test } from "bun:test";
import { join } from "node:path";
import { ROOT } from "../../../scripts/build";
import { writeDemoHome } from "../../../scripts/made-up/demo-home";
import { binary } from "../../support/binary";
import { TempHome } from "../../support/home";
import { TerminalRun } from "../../support/terminal";
import { alt, ctrl, KEY, openPicker } from "./support";

test("without a terminal it points to cw sessions", async () => {
  using home = new TempHome();
  const { code, stdout, stderr } = await home.cw("ui");
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(stderr).toContain("cw sessions");
});

test.each([
  ["q", `${ctrl("f")}q`, 0],
  ["Esc", KEY.escape, 0],
  ["Ctrl-C", ctrl("c"), 130],
  ["a resume that fails", KEY.enter, 1],
  ["SIGTERM", undefined, 143],
  ["SIGHUP", undefined, 129],
])("the terminal is restored after %s", async (way, keys, code) => {
  using home = new TempHome();
  writeDemoHome(home.dir);
  const script = `before=$(stty -g); sh -c 'echo $$ > pid; exec "$0" ui' "$0"; code=$?
    [ "$before" = "$(stty -g)" ] && echo "same modes, exit $code"`;
  using run = new TerminalRun(home, ["-c", script, binary()], { program: "/bin/sh" });
  await run.waitFor("6 sessions");
  if (keys) run.type(keys);
  else process.kill(Number(home.read("pid")), way);
  await run.waitFor(`same modes, exit ${code}`);
  expect(run.emulator.buffer.active.type).toBe("normal");
  expect(run.emulator.modes).toMatchObject({
    mouseTrackingMode: "none",
    bracketedPasteMode: false,
    wraparoundMode: true,
  });
  expect(run.raw.lastIndexOf("\x1b[?25h")).toBeGreaterThan(run.raw.lastIndexOf("\x1b[?25l"));
});

test("Ctrl-Z gives the shell its terminal, and fg brings the picker back", async () => {
  using home = new TempHome();
  writeDemoHome(home.dir);
  using shell = new TerminalRun(home, ["--norc", "-i"], { program: "/bin/bash", env: { CW: binary() } });
  shell.type('"$CW" ui\r');
  await shell.waitFor("6 sessions");
  shell.type(ctrl("z"));
  await shell.waitFor("Stopped");
  shell.type("fg\r");
  await shell.waitFor("6 sessions");
  shell.type("\t");
  await shell.waitFor("2 sessions");
});

test("it survives any size of window, in every view", async () => {
  using home = new TempHome();
  writeDemoHome(home.dir);
  using ui = await openPicker(home);
  for (const [keys, shown] of [
    [KEY.down, "6 sessions"],
    ["?", "In the list"],
    ["x ", "token bucket"],
    ["q/redis", "1 match"],
  ]) {
    await ui.press(keys, shown);
    for (const [cols, rows] of [
      [2, 1],
      [12, 5],
      [200, 60],
      [80, 24],
    ]) {
      const drawn = ui.raw.length;
      ui.resize(cols, rows);
      await ui.waitUntil(() => ui.raw.includes(`\x1b[${rows};1H`, drawn));
    }
    await ui.waitFor(shown);
  }
  expect(ui.selected).toContain("codex");
});

test("keys work in the kitty protocol, whose releases are not presses", async () => {
  using home = new TempHome();
  writeDemoHome(home.dir);
  using ui = await openPicker(home);
  await ui.moveTo("\x1b[?7u\x1b[?62c\x1b[102;5u\x1b[106u\x1b[106;1:3u", "rate limiter");
  await ui.press("\x1b[47:63;2u", "In the list");
  await ui.press("\x1b[47:63;2:3u\x1b[27u", "6 sessions");
  await ui.moveTo("\x1b[112;3u", "★ Design");
  ui.type("\x1b[99;5u");
  expect(await ui.child.exited).toBe(130);
});

test("it works from source too, where its workers are slow to load", async () => {
  using home = new TempHome();
  writeDemoHome(home.dir);
  const args = ["--no-env-file", "--config=/dev/null", join(ROOT, "src", "main.ts"), "ui"];
  using run = new TerminalRun(home, args, { program: process.execPath });
  await run.waitFor("6 sessions");
  run.type(`${alt("r")}A new name\r`);
  expect(await run.waitFor(/1 +claude.*A new name/)).not.toMatch(/claude.*Checkout charges/);
});
