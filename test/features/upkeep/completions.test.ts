import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { binary } from "../../support/binary";
import { TempHome } from "../../support/home";
import { TerminalRun } from "../../support/terminal";
import { available, exec, SESSION_ID, WINDOWS, writeSession } from "./support";

async function complete(home: TempHome, line: string) {
  const words = line.split(" ");
  const { stdout } = await home.cw("completions", `--word=${words.pop()}`, "--", ...words);
  return stdout.match(/^[^\t\n]+/gm) ?? [];
}

test.each([
  ["upd", ["update"]],
  ["kim", ["kimi"]],
  ["alias ", ["add", "list", "remove"]],
  ["update ", ["tools", "all"]],
  ["update all ", []],
  ["update --ch", ["--check"]],
  ["--tool kim", ["kimi"]],
  ["search --tool=kim", ["--tool=kimi"]],
  ["search words ", []],
  ["0b5", ["0b5e55ed"]],
  ["resume 0", ["0b5e55ed"]],
  ["resume 0b5e55ed-1", [SESSION_ID]],
  ["resume --dry-run claude ", ["0b5e55ed"]],
  ["resume codex ", []],
  ["resume 0b5e55ed ", []],
  ["3 sho", ["show"]],
  ["claude ", []],
])("cw %s<Tab>", async (line, expected) => {
  using home = new TempHome();
  writeSession(home);
  writeSession(home, "0$(id)");
  expect(await complete(home, line)).toEqual(expected);
});

test("completing leaves the rows of the last listing alone", async () => {
  using home = new TempHome();
  writeSession(home);
  await complete(home, "resume ");
  expect((await home.cw("show", "1")).code).not.toBe(0);
});

test("the script covers aliases, but not another program's name", async () => {
  using home = new TempHome();
  home.write(".config/crossweave/aliases.json", '{"names":["ai"]}');
  home.fakeProgram("cx");
  expect((await home.cw("completions", "bash")).stdout).toEndWith(" cw crossweave ai\n");
  expect(await complete(home, "alias remove ")).toEqual(["ai"]);
});

describe.skipIf(WINDOWS)("in a real shell", () => {
  function prepared() {
    const home = new TempHome();
    writeSession(home);
    home.mkdir(".test-bin");
    symlinkSync(binary(), home.path(".test-bin/cw"));
    return home;
  }

  for (const [shell, args, setup] of [
    ["bash", ["--norc"], 'eval "$(cw completions bash)"'],
    ["zsh", ["-f"], 'autoload compinit; compinit -u; eval "$(cw completions zsh)"'],
    ["zsh", ["-f"], "cw completions zsh > _cw; fpath+=~; autoload compinit; compinit -u"],
  ]) {
    const program = available(shell);
    test.if(Boolean(program))(`${shell}: ${setup}`, async () => {
      using home = prepared();
      using terminal = new TerminalRun(home, args, { program });
      terminal.type(`${setup}; echo ready$((1+1))\r`);
      await terminal.waitFor("ready2");
      terminal.type("cw resu\t0\t");
      expect(await terminal.waitFor("cw resume 0b5e55ed")).not.toContain("handshake");
      terminal.type("\x15cw list --tool=kim\t");
      await terminal.waitFor("cw list --tool=kimi");
      terminal.type("\x15cw list my\t");
      await terminal.waitFor("cw list my\\ project/");
    });
  }

  const fish = available("fish");
  test.if(Boolean(fish))("fish", async () => {
    using home = prepared();
    const script = "cw completions fish | source; complete -C 'cw resume claude '; complete -C 'cw upd'";
    const { stdout } = await exec(home, [fish, "--no-config", "-c", script]);
    expect(stdout).toStartWith("0b5e55ed\tclaude: 修复 the flaky handshake\nupdate\t");
  });

  const pwsh = available("pwsh");
  test.if(Boolean(pwsh))("PowerShell", async () => {
    using home = prepared();
    const script = `cw completions powershell | Out-String | Invoke-Expression
      foreach ($line in 'cw resume claude ', 'cw upd', 'cw update --ch') {
        (TabExpansion2 $line $line.Length).CompletionMatches.CompletionText
      }`;
    const env = { POWERSHELL_TELEMETRY_OPTOUT: "1" };
    const { stdout } = await exec(home, [pwsh, "-NoProfile", "-Command", script], { env });
    expect(stdout).toBe("0b5e55ed\nupdate\n--check\n");
  });
});
