import { describe, expect, test } from "bun:test";
import { readShim } from "../../../src/platform/cmd-shim";
import { urlLaunch } from "../../../src/platform/open-url";
import { capture } from "../../../src/platform/process";
import { TempHome } from "../../support/home";
import { npmShim, WINDOWS } from "./support";

const PATH = "C:\\npm\\agent.cmd";

test("npm's shim gives the Node beside it, then the one on PATH", () => {
  expect(readShim(PATH, npmShim("node", "node_modules\\agent\\cli.js"))?.choices).toEqual([
    ["C:\\npm\\node.exe", "C:\\npm\\node_modules\\agent\\cli.js"],
    ["node", "C:\\npm\\node_modules\\agent\\cli.js"],
  ]);
});

test("pnpm's shim keeps its NODE_PATH", () => {
  const text = String.raw`@SETLOCAL
@IF NOT DEFINED NODE_PATH (
  @SET "NODE_PATH=C:\store"
) ELSE (
  @SET "NODE_PATH=C:\store;%NODE_PATH%"
)
@IF EXIST "%~dp0\node.exe" (
  "%~dp0\node.exe"  "%~dp0\..\a b\cli.js" %*
) ELSE (
  @SET PATHEXT=%PATHEXT:;.JS;=;%
  node  "%~dp0\..\a b\cli.js" %*
)`;
  expect(readShim(PATH, text)).toEqual({
    choices: [
      ["C:\\npm\\node.exe", "C:\\a b\\cli.js"],
      ["node", "C:\\a b\\cli.js"],
    ],
    nodePath: "C:\\store",
  });
});

test("a one-line launcher keeps its own arguments", () => {
  expect(readShim(PATH, '@"%~dp0cw.exe" cb %*\r\n')?.choices).toEqual([["C:\\npm\\cw.exe", "cb"]]);
});

test.each([
  "set KEY=1\nagent.exe %*",
  "cd \\work\nagent.exe %*",
  '"%APPDATA%\\agent.exe" %*',
  "login.exe && agent.exe %*",
  "first.exe %*\nsecond.exe %*",
  "",
])("a batch file that does more is not gone around: %j", (text) => {
  expect(readShim(PATH, text)).toBeUndefined();
});

describe.if(WINDOWS)("on Windows", () => {
  test("every argument arrives through a shim", async () => {
    using home = new TempHome();
    home.fakeProgram("agent");
    const args = ['say "hi" & exit', "100%PATH%", "two\nlines", "握手", "", "C:\\dir\\"];
    await capture(home.host, { argv: ["agent", ...args] });
    expect(home.calls("agent")[0].args).toEqual(args);
  });

  test("another batch file runs, but is given no command syntax", async () => {
    using home = new TempHome();
    home.write(".test-bin/agent.cmd", "@set WORD=hello\r\n@echo %WORD% %1\r\n");
    expect((await capture(home.host, { argv: ["agent", "there"] })).stdout.trim()).toBe("hello there");
    await expect(capture(home.host, { argv: ["agent", "a&b"] })).rejects.toThrow('cannot be given "&"');
  });
});

test.if(WINDOWS)("a link reaches the program registered for its scheme whole", async () => {
  using home = new TempHome();
  const key = "HKCU\\Software\\Classes\\cw-test-link";
  const url = "cw-test-link://open?path=C%3A%5Cwork&id=1";
  expect((await urlLaunch(home.host, url)).argv).toEqual(["rundll32", "url.dll,FileProtocolHandler", url]);
  const command = `"${process.execPath}" "%1"`;
  await capture(home.host, { argv: ["reg", "add", `${key}\\shell\\open\\command`, "/ve", "/d", command, "/f"] });
  const { argv } = await urlLaunch(home.host, url);
  await capture(home.host, { argv: ["reg", "delete", key, "/f"] });
  expect(argv).toEqual([process.execPath, url]);
});
