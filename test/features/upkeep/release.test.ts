// The real archive and installers. The release workflow runs this file on each platform, on what it will publish.
import { describe, expect, test } from "bun:test";
import { copyFileSync, readdirSync } from "node:fs";
import { version } from "../../../package.json";
import { writeInstallers } from "../../../scripts/release";
import { archiveName } from "../../../src/features/upkeep/install/targets";
import { TempHome } from "../../support/home";
import {
  available,
  currentRelease,
  exec,
  INSTALLED,
  installOld,
  npmShim,
  SESSION_ID,
  serve,
  TARGET,
  WINDOWS,
  writeSession,
} from "./support";

const ARCHIVE = archiveName(version, TARGET);
const VERSION_LINE = new RegExp(`^cw ${version} \\(([0-9a-f]{10,}, )?${TARGET}\\)\n$`);

test("an earlier release updates itself to this one, which lists, searches and resumes", async () => {
  using home = new TempHome();
  using server = await serve(await currentRelease());
  const cw = installOld(home);
  expect(await exec(home, [cw, "update"], { env: server.env })).toMatchObject({ code: 0 });
  expect((await exec(home, [cw, "--version"])).stdout).toMatch(VERSION_LINE);
  expect((await exec(home, [cw, "update"], { env: server.env })).stdout).toContain("up to date");
  expect(readdirSync(home.path(".local/bin"))).toHaveLength(1);

  const project = writeSession(home);
  expect((await exec(home, [cw])).stdout).toContain("修复 the flaky handshake");
  for (const filter of [[], ["--cwd", WINDOWS ? project.toLowerCase().replaceAll("\\", "/") : project]]) {
    const hits = JSON.parse((await exec(home, [cw, "search", "retry was", "--json", ...filter])).stdout);
    expect(hits).toMatchObject([{ id: SESSION_ID, cwd: project }]);
  }

  home.fakeProgram("claude", "process.exit(5)");
  if (WINDOWS) {
    // Bun stands in for Node behind the shim that npm would write.
    home.write(".test-bin/claude.cmd", npmShim("node", "claude.cjs"));
    copyFileSync(process.execPath, home.path(".test-bin/node.exe"));
  }
  const prompt = 'say "100%" & then\n握手';
  expect((await exec(home, [cw, "1", prompt])).code).toBe(5);
  const [call] = home.calls("claude");
  expect([call.cwd, ...call.args.slice(0, 2), call.args.at(-1)]).toEqual([project, "--resume", SESSION_ID, prompt]);

  home.write("repo/bunfig.toml", 'preload = ["./preload.js"]');
  home.write("repo/preload.js", 'console.log("preloaded")');
  home.write("repo/.env", "CW_DEBUG=1");
  const inRepository = await exec(home, [cw, "--version"], { cwd: home.path("repo") });
  expect(inRepository).toEqual({ code: 0, stdout: expect.stringMatching(VERSION_LINE), stderr: "" });
});

const powershell = (program: string | null) =>
  program && ((script: string) => [program, "-NoProfile", "-Command", `Get-Content -Raw '${script}' | iex`]);

// Wine has a powershell.exe that does nothing.
const hasWindowsPowerShell = WINDOWS && Bun.spawnSync(["powershell", "-NoProfile", "-Command", "1"]).stdout.length > 0;

const installers = [
  ["install.sh", "sh", !WINDOWS && ((script: string) => ["sh", "-c", `cat '${script}' | sh`])],
  ["install.ps1", "PowerShell 7", powershell(available("pwsh"))],
  ["install.ps1", "Windows PowerShell", hasWindowsPowerShell && powershell(Bun.which("powershell"))],
];

for (const [name, shell, command] of installers) {
  describe.if(Boolean(command))(`${name} piped into ${shell}`, () => {
    function install(home: TempHome, stamped?: string, env = {}) {
      writeInstallers(home.mkdir("download"), stamped);
      const TEMP = home.mkdir("tmp");
      const quiet = { POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off", NO_COLOR: "1" };
      const system = { TEMP, TMPDIR: TEMP, PATHEXT: process.env.PATHEXT, CROSSWEAVE_KEEP_PATH: "1", ...quiet };
      return exec(home, command(home.path("download", name)), { env: { ...system, ...env } });
    }

    test("installs from the stamped address over an earlier release", async () => {
      using home = new TempHome();
      using server = await serve(await currentRelease());
      installOld(home);
      const { stdout, code } = await install(home, server.url);
      expect(stdout).toContain("Commands: cw, cx, crossweave, cb");
      expect(code).toBe(0);
      expect((await exec(home, [home.path(INSTALLED), "--version"])).stdout).toMatch(VERSION_LINE);
      const left = readdirSync(home.dir, { recursive: true }).filter((path) => path.includes("cw-install"));
      expect(left).toEqual([]);
    });

    test.each([
      ["checksum", { [ARCHIVE]: "altered" }, undefined],
      ["cannot download", { [ARCHIVE]: "cut in the middle" }, (file) => ({ cut: file === ARCHIVE })],
      ["cannot download", {}, () => ({ status: 429 })],
      ["lists no archive", { SHA256SUMS: "<html></html>" }, undefined],
    ])("installs nothing from a bad download: %s", async (message, changes, fault) => {
      using home = new TempHome();
      using unused = await serve({});
      using server = await serve({ ...(await currentRelease()), ...changes }, fault);
      const { stderr, code } = await install(home, unused.url, server.env);
      // PowerShell wraps an error over several lines.
      expect(stderr.replace(/[\s|]+/g, " ")).toContain(message);
      expect(code).toBe(1);
      expect(home.exists(".local/bin")).toBe(false);
    });

    test("with no address, says how to give one", async () => {
      using home = new TempHome();
      home.write("scripts/build.ts", "");
      expect((await install(home)).stderr).toContain("CROSSWEAVE_RELEASE_URL");
    });
  });
}

describe.skipIf(WINDOWS)("install.sh picks", () => {
  test.each([
    ["linux-arm64-musl", "Linux", "aarch64", "musl libc"],
    ["linux-x64", "Linux", "x86_64", "GNU libc"],
    ["darwin-x64", "Darwin", "x86_64", "0"],
    ["darwin-arm64", "Darwin", "x86_64", "1"],
    ["windows-x64", "MINGW64_NT-10.0", "x86_64", ""],
  ])("%s", async (target, system, cpu, probe) => {
    using home = new TempHome();
    using server = await serve({ SHA256SUMS: "" });
    home.write(".test-bin/uname", `#!/bin/sh\n[ "$1" = -s ] && echo ${system} || echo ${cpu}\n`, 0o755);
    for (const name of ["ldd", "sysctl"]) home.write(`.test-bin/${name}`, `#!/bin/sh\necho ${probe}\n`, 0o755);
    writeInstallers(home.dir, server.url);
    expect((await exec(home, ["sh", "install.sh"])).stderr).toEndWith(`no archive for ${target}\n`);
  });
});
