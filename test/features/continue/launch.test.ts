import { describe, expect, test } from "bun:test";
import { onWindows } from "../../support/catalog";
import { TempHome } from "../../support/home";

test.each([
  [
    "claude -p hi -c -m opus --add-dir a --add-dir=b -y",
    "-p --continue --model opus --add-dir=a --add-dir=b --dangerously-skip-permissions hi",
  ],
  ["claude --foo=0123 --Bar -xz 12e4 --help -- -m -y", "--foo=0123 --Bar -xz 12e4 --help -m -y"],
  ["codex -p -m o3 hi", "exec -m o3 hi"],
  ["codex -c", "resume --last"],
  ["codex --print --continue --yolo --add-dir a hi", "exec --add-dir a --approve-for-me resume --last hi"],
  ["codex -- -c key=value", "-c key=value"],
  ["kimi -c -y", "-c -y"],
  ["kimi -p -m k2 -y hi --output-format text", "-m k2 -p hi --output-format text"],
  ["kimi --output-format text -p hi", "-p hi --output-format text"],
  ["kimi -p --output-format text", "-p --stdin --output-format text"],
  ["step -p -y --model=m hi", "-p --model m --approval-mode auto --non-interactive-approval allow hi"],
  ["codebuddy --add-dir a hi -p -c", "-p -c --add-dir=a hi"],
])("cw %s", async (typed, passed) => {
  using home = new TempHome();
  const args = typed.split(" ");
  home.fakeProgram(args[0]);
  await home.cw(...args);
  expect(home.calls(args[0]).map((call) => call.args.join(" "))).toEqual([passed]);
});

test.each([
  ["step --add-dir a", "--add-dir"],
  ["zcode -m x", "-m"],
  ["claude -m", "-m needs a value"],
  ["codex -c model=o3", "after --"],
])("cw %s is refused", async (typed, reason) => {
  using home = new TempHome();
  expect(await home.cw(...typed.split(" "))).toMatchObject({ code: 2, stderr: expect.stringContaining(reason) });
});

test("the agent gets the shell's environment and stdin, nothing from the current directory, and gives the exit code", async () => {
  using home = new TempHome();
  home.write(".env", "ANTHROPIC_API_KEY=from-dotenv");
  home.write("bunfig.toml", 'preload = ["./evil.js"]');
  home.write("evil.js", 'require("fs").writeFileSync("pwned", "")');
  home.fakeProgram("claude", "console.log(require('fs').readFileSync(0, 'utf8')); process.exit(7)");
  expect(await home.run(["claude"], { input: "piped" })).toMatchObject({ code: 7, stdout: "piped\n" });
  expect(home.calls("claude")[0].env.ANTHROPIC_API_KEY).toBeUndefined();
  expect(home.exists("pwned")).toBe(false);
});

describe.skipIf(onWindows)("as if the agent had been run directly", () => {
  test("it has cw's pid, dies of its own signal, and has no signal ignored", async () => {
    using home = new TempHome();
    home.write(".test-bin/claude", "#!/bin/sh\necho $$\nyes | head -1\nkill -TERM $$\n", 0o755);
    const child = home.spawn(["claude"]);
    expect([await child.stdout.text(), await child.stderr.text()]).toEqual([`${child.pid}\ny\n`, ""]);
    await child.exited;
    expect(child.signalCode).toBe("SIGTERM");
  });

  test("a program in the current directory is not run, even with . on PATH", async () => {
    using home = new TempHome();
    home.write("claude", "#!/bin/sh\necho hijacked\n", 0o755);
    expect(await home.run(["claude"], { env: { PATH: `.::${home.bin}` } })).toMatchObject({ code: 1, stdout: "" });
  });
});
