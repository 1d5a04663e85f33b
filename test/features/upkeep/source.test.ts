// Installs that compile on the user's machine: a clone, and the npm package.
import { describe, expect, test } from "bun:test";
import { realpathSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { version } from "../../../package.json";
import { ROOT } from "../../../scripts/build";
import { buildPackage } from "../../../scripts/release";
import { archiveName, packageName } from "../../../src/features/upkeep/install/targets";
import { TempHome } from "../../support/home";
import {
  available,
  copyProject,
  exec,
  GIT_IDENTITY,
  readRelease,
  serve,
  TARGET,
  WINDOWS,
  withChecksums,
  writeSession,
} from "./support";

const pathWith = (home: TempHome, ...programs: string[]) =>
  [...programs.map((name) => dirname(Bun.which(name))), home.env.PATH].join(delimiter);

describe.skipIf(WINDOWS)("a clone", () => {
  async function clone(home: TempHome) {
    await exec(home, ["git", "clone", await copyProject(home, "origin"), "my clone"]);
    symlinkSync(join(ROOT, "node_modules"), home.path("my clone/node_modules"));
    return { PATH: pathWith(home, "node", "git") };
  }

  test("is built by install.sh, and cw update pulls and rebuilds it", async () => {
    using home = new TempHome();
    const env = await clone(home);
    const cw = (...args: string[]) => exec(home, [home.path(".local/bin/cw"), ...args], { env });
    async function publish(from: string, to: string) {
      home.write("origin/package.json", home.read("origin/package.json").replace(from, to));
      await exec(home, ["git", ...GIT_IDENTITY, "commit", "-am", "Change"], { cwd: home.path("origin") });
    }
    expect((await exec(home, ["sh", "my clone/install.sh"], { env })).code).toBe(0);
    expect((await cw("update")).stdout).toContain("up to date");

    await publish(`"version": "${version}"`, '"version": "9.0.0"');
    expect((await cw("update", "--check")).stdout).toContain("is available");
    expect(home.read("my clone/package.json")).not.toContain('"version": "9.0.0"');
    expect((await cw("update")).code).toBe(0);
    expect((await cw("--version")).stdout).toStartWith("cw 9.0.0 ");

    await publish("{", "broken");
    expect((await cw("update")).code).toBe(1);
    expect((await cw("--version")).stdout).toStartWith("cw 9.0.0 ");
  });

  test("is built by bun run build, which a stray release.json does not steer", async () => {
    using home = new TempHome();
    const env = await clone(home);
    using server = await serve(withChecksums({ [archiveName("9.0.0", TARGET)]: "" }));
    home.write("my clone/release.json", JSON.stringify({ version: "0.0.1", sourceDir: "", releaseUrl: server.url }));
    expect((await exec(home, [process.execPath, "run", "build"], { env, cwd: home.path("my clone") })).code).toBe(0);
    const { stdout } = await exec(home, [home.path("my clone/dist/cw"), "update", "--check", "--json"], { env });
    expect(JSON.parse(stdout)).toMatchObject({ installedFrom: "clone", available: false });
  });

  const pwsh = available("pwsh");
  test.if(Boolean(pwsh))("is built by install.ps1", async () => {
    using home = new TempHome();
    const env = { ...(await clone(home)), POWERSHELL_TELEMETRY_OPTOUT: "1" };
    const { stdout } = await exec(home, [pwsh, "-NoProfile", "-File", "my clone/install.ps1"], { env });
    expect(stdout).toContain(`Installed cw ${version}`);
  });
});

// These download the dependencies from the npm registry.
describe.if(Boolean(process.env.TEST_PACKAGES) && !WINDOWS)("the npm package", () => {
  const SLOW = 300_000;
  const npmEnv = (home: TempHome) => ({
    PATH: pathWith(home, "npm", "git"),
    NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
    npm_config_registry: process.env.npm_config_registry,
  });

  async function install(home: TempHome, ...args: string[]) {
    const env = npmEnv(home);
    const installed = await exec(home, ["npm", "install", "-g", `--prefix=${home.path("prefix")}`, ...args], { env });
    expect(installed).toMatchObject({ code: 0 });
    const cw = home.path("prefix/bin/cw");
    writeSession(home);
    expect((await exec(home, [cw], { env })).stdout).toContain("the flaky handshake");
    return cw;
  }

  test(
    "installs from a tarball with install scripts off",
    async () => {
      using home = new TempHome();
      await exec(home, ["npm", "pack", "--pack-destination", home.dir], { cwd: ROOT, env: npmEnv(home) });
      const cw = await install(home, "--ignore-scripts", `./${packageName(version)}`);
      expect((await exec(home, [cw, "update"], { env: npmEnv(home) })).stderr).toContain("repeat the npm install");
    },
    SLOW,
  );

  test(
    "installs from a git URL, and again over itself",
    async () => {
      using home = new TempHome();
      const url = `git+file://${await copyProject(home, "origin")}`;
      await install(home, url);
      await install(home, url);
    },
    SLOW,
  );

  test(
    "from a release, runs without Node and updates through npm",
    async () => {
      using home = new TempHome();
      await buildPackage(home.mkdir("next"), { version: "9.0.0" });
      using server = await serve(
        withChecksums({ ...readRelease(home.path("next")), [archiveName("9.0.0", TARGET)]: "" }),
      );
      await buildPackage(home.dir, { version, releaseUrl: server.url });
      const cw = await install(home, `./${packageName(version)}`);
      expect(realpathSync(cw)).toEndWith("/dist/cw");
      expect((await exec(home, [cw, "update"], { env: npmEnv(home) })).stdout).toContain("to 9.0.0");
      expect((await exec(home, [cw, "--version"])).stdout).toStartWith("cw 9.0.0");
    },
    SLOW,
  );
});
