import { describe, expect, test } from "bun:test";
import { spawn } from "node:child_process";
import { chmodSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { archiveName, targetFor } from "../../../src/features/upkeep/install/targets";
import { TempHome } from "../../support/home";
import { exec, installOld, OLD_VERSION, scriptRelease, serve, TARGET, WINDOWS, withChecksums } from "./support";

const ARCHIVE = archiveName("9.0.0", TARGET);

test("targets are named from what any OS reports", () => {
  expect(targetFor("Darwin", "arm64")).toBe("darwin-arm64");
  expect(targetFor("Linux", "aarch64", true)).toBe("linux-arm64-musl");
  expect(targetFor("Windows_NT", "AMD64")).toBe("windows-x64");
  expect(targetFor("Linux", "riscv64")).toBeUndefined();
});

// The stand-in releases are shell scripts; release.test.ts updates to a real one on every OS.
describe.skipIf(WINDOWS)("cw update", () => {
  const versionOf = async (home: TempHome, cw: string) => (await exec(home, [cw, "--version"])).stdout.split(/\s/)[1];

  async function expectFailure(env: Record<string, string>, message: string) {
    using home = new TempHome();
    const cw = installOld(home);
    const { code, stderr } = await exec(home, [cw, "update"], { env });
    expect(stderr).toContain(message);
    expect(code).toBe(1);
    expect(await versionOf(home, cw)).toBe(OLD_VERSION);
    expect(readdirSync(home.path(".local/bin"))).toEqual(["cw"]);
    return stderr;
  }

  test("through a link, replaces the file and keeps the link, even with a broken config", async () => {
    using home = new TempHome();
    using server = await serve(await scriptRelease());
    const cw = installOld(home);
    symlinkSync(cw, home.path("cx"));
    home.write(".config/crossweave/config.json", "{");
    const { stdout } = await exec(home, [home.path("cx"), "update"], { env: server.env });
    expect(stdout).toBe(`Updated cw ${OLD_VERSION} to 9.0.0\n`);
    expect(await versionOf(home, cw)).toBe("9.0.0");
    expect(await versionOf(home, home.path("cx"))).toBe("9.0.0");
  });

  test("--check only looks", async () => {
    using home = new TempHome();
    using server = await serve(await scriptRelease("9.0.0-rc.1"));
    const { stdout } = await exec(home, [installOld(home), "update", "--check", "--json"], { env: server.env });
    expect(JSON.parse(stdout)).toMatchObject({ latest: "9.0.0-rc.1", available: true, updated: false });
    expect(server.requests).toEqual(["/release/SHA256SUMS"]);
  });

  test.each([OLD_VERSION, "0.0.0"])("does not go to %s", async (version) => {
    using home = new TempHome();
    using server = await serve(await scriptRelease(version));
    const { stdout } = await exec(home, [installOld(home), "update"], { env: server.env });
    expect(stdout).toBe(`cw ${OLD_VERSION} is up to date\n`);
  });

  test("follows a redirect, and reads a SHA256SUMS that was saved on Windows", async () => {
    using home = new TempHome();
    const files = await scriptRelease();
    using store = await serve({ ...files, SHA256SUMS: `\uFEFF${files.SHA256SUMS.replace("\n", "\r\n")}` });
    using front = await serve({}, (name) => ({ status: 302, headers: { Location: `${store.url}/${name}` } }));
    expect((await exec(home, [installOld(home), "update"], { env: front.env })).stdout).toContain("to 9.0.0");
  });

  test("a cut download is tried three times", async () => {
    using server = await serve(await scriptRelease(), (name) => ({ cut: name === ARCHIVE }));
    await expectFailure(server.env, "CROSSWEAVE_UPDATE_PROXY");
    expect(server.requests.filter((path) => path.endsWith(ARCHIVE))).toHaveLength(3);
  });

  test("a bad checksum", async () => {
    const altered = await scriptRelease("9.0.0", "echo cw 9.0.0 altered");
    using server = await serve({ ...(await scriptRelease()), [ARCHIVE]: altered[ARCHIVE] });
    await expectFailure(server.env, "does not match its checksum");
  });

  test.each([
    [{ status: 429, headers: { "Retry-After": "60" } }, "try again in 60 seconds"],
    [{ status: 403, headers: { "X-RateLimit-Remaining": "0" } }, "is rate limiting"],
    [{ status: 404 }, "check that a release is published"],
  ])("a refusal is not retried: %j", async (fault, message) => {
    using server = await serve({}, () => fault);
    await expectFailure(server.env, message);
    expect(server.requests).toHaveLength(1);
  });

  test("a password in the address is not printed", async () => {
    using server = await serve({});
    const env = { CROSSWEAVE_RELEASE_URL: server.url.replace("//", "//ci:sesame@") };
    expect(await expectFailure(env, "HTTP 404")).not.toContain("sesame");
  });

  test.each([
    ["does not start on this machine (no libc)", () => scriptRelease("9.0.0", "echo no libc >&2; exit 127")],
    ["says it is 8.0.0", () => scriptRelease("9.0.0", "echo cw 8.0.0")],
    [`has no ${ARCHIVE}`, () => scriptRelease("9.0.0", "", "windows-arm64")],
    ["holds no cw", () => withChecksums({ [ARCHIVE]: "not an archive" })],
    ["lists no cw archive", () => ({ SHA256SUMS: "<html>Sign in to this network</html>" })],
  ])("a faulty release: %s", async (message, files) => {
    using server = await serve(await files());
    await expectFailure(server.env, message);
  });

  test("a binary with no release address goes nowhere", () => expectFailure({}, "set CROSSWEAVE_RELEASE_URL"));

  test("a read-only folder is reported before the download", async () => {
    using home = new TempHome();
    using server = await serve(await scriptRelease());
    const cw = installOld(home);
    const before = statSync(cw).ino;
    chmodSync(home.dir, 0o755);
    chmodSync(home.path(".local/bin"), 0o555);
    // Permissions do not bind root.
    const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
    const child = spawn(cw, ["update"], { cwd: home.dir, env: { ...home.env, ...server.env }, ...user });
    const stderr = Buffer.concat(await Array.fromAsync(child.stderr)).toString();
    chmodSync(home.path(".local/bin"), 0o755);
    expect(stderr).toContain(`cannot write to ${home.path(".local/bin")}`);
    expect(server.requests).toEqual(["/release/SHA256SUMS"]);
    expect(statSync(cw).ino).toBe(before);
  });

  test("HTTP_PROXY carries every request", async () => {
    using home = new TempHome();
    using direct = await serve({});
    using proxy = await serve(await scriptRelease());
    const env = { ...direct.env, HTTP_PROXY: proxy.origin };
    expect((await exec(home, [installOld(home), "update"], { env })).stdout).toContain("to 9.0.0");
    expect(direct.requests).toEqual([]);
  });

  test("CROSSWEAVE_UPDATE_PROXY carries only the retry, whatever NO_PROXY says", async () => {
    using home = new TempHome();
    const files = await scriptRelease();
    using direct = await serve(files, (name) => ({ cut: name === ARCHIVE }));
    using proxy = await serve(files);
    const env = { ...direct.env, CROSSWEAVE_UPDATE_PROXY: proxy.origin, NO_PROXY: "127.0.0.1" };
    expect((await exec(home, [installOld(home), "update"], { env })).stdout).toContain("to 9.0.0");
    expect(proxy.requests).toEqual([`${direct.url}/${ARCHIVE}`]);
  });
});
