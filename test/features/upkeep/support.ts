import { chmodSync, copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join, resolve } from "node:path";
import { version } from "../../../package.json";
import { build, ROOT } from "../../../scripts/build";
import { archiveName, binaryName, runtimeTarget } from "../../../src/features/upkeep/install/targets";
import type { RunOptions, TempHome } from "../../support/home";
import { jsonl } from "../../support/jsonl";

export const WINDOWS = process.platform === "win32";
export const TARGET = runtimeTarget();
export const EXE = binaryName(TARGET);
export const INSTALLED = `.local/bin/${EXE}`;
export const OLD_VERSION = "0.0.1";

/** Whether a program is there, saying so when its tests are skipped. */
export function available(name: string) {
  const path = Bun.which(name);
  if (!path) console.warn(`${name} is not on PATH, so the tests that need it are skipped`);
  return path;
}

export async function exec(home: TempHome, argv: string[], { cwd = home.dir, env, input }: RunOptions = {}) {
  const stdin = input === undefined ? "ignore" : Buffer.from(input);
  const child = Bun.spawn(argv, { cwd, env: { ...home.env, ...env }, stdin, stdout: "pipe", stderr: "pipe" });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { stdout, stderr, code };
}

let oldBinary: string | undefined;

/** Puts an earlier release, with no release address, where the installer would. */
export function installOld(home: TempHome) {
  if (!oldBinary) {
    // The preload script removes this home when the run ends.
    oldBinary = join(process.env.HOME, "old-release", EXE);
    build(oldBinary, { version: OLD_VERSION, sourceDir: undefined }, { quick: true });
  }
  home.mkdir(".local/bin");
  copyFileSync(oldBinary, home.path(INSTALLED));
  chmodSync(home.path(INSTALLED), 0o755);
  return home.path(INSTALLED);
}

export type Files = Record<string, Uint8Array | string>;

export function withChecksums(files: Files): Files {
  const lines = Object.entries(files).map(([name, bytes]) => `${Bun.SHA256.hash(bytes, "hex")}  ${name}\n`);
  return { ...files, SHA256SUMS: lines.join("") };
}

export function readRelease(folder: string): Files {
  return Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));
}

/** A small release whose binary is a shell script. */
export async function scriptRelease(release = "9.0.0", script = `echo "cw ${release}"`, target = TARGET) {
  const archive = new Bun.Archive({ cw: `#!/bin/sh\n${script}\n` }, { compress: "gzip" });
  return withChecksums({ [archiveName(release, target)]: await archive.bytes() });
}

interface Fault {
  status?: number;
  headers?: Record<string, string>;
  /** Closes the connection half way through the body. */
  cut?: boolean;
}

/** Serves a release on loopback. It speaks HTTP by hand so that it can break off, and can stand in for a proxy. */
export async function serve(files: Files, fault: (name: string, count: number) => Fault | undefined = () => {}) {
  const requests: string[] = [];
  const server = createServer((socket) => {
    socket.on("error", () => {});
    socket.once("data", (request) => {
      const target = request.toString().split(" ")[1];
      const name = target.split("/").at(-1);
      requests.push(target);
      const count = requests.filter((earlier) => earlier === target).length;
      const { status = name in files ? 200 : 404, headers, cut } = fault(name, count) ?? {};
      const body = Buffer.from(status === 200 ? files[name] : "");
      const fields = Object.entries({ "Content-Length": body.length, Connection: "close", ...headers });
      socket.write(`HTTP/1.1 ${status} Status\r\n${fields.map((field) => `${field.join(": ")}\r\n`).join("")}\r\n`);
      socket.end(cut ? body.subarray(0, body.length >> 1) : body);
    });
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const origin = `http://127.0.0.1:${server.address().port}`;
  const url = `${origin}/release`;
  return { origin, url, requests, env: { CROSSWEAVE_RELEASE_URL: url }, [Symbol.dispose]: () => server.close() };
}

let release: Promise<Files> | undefined;

/** The real release for this platform: the one in TEST_RELEASE_DIR, or else one built now. */
export function currentRelease() {
  release ??= (async () => {
    if (process.env.TEST_RELEASE_DIR) return readRelease(resolve(ROOT, process.env.TEST_RELEASE_DIR));
    const { buildArchive, writeChecksums, writeInstallers } = await import("../../../scripts/release");
    const folder = join(process.env.HOME, "release");
    mkdirSync(folder);
    await buildArchive(folder, TARGET, { version });
    writeInstallers(folder);
    writeChecksums(folder);
    return readRelease(folder);
  })();
  return release;
}

export const GIT_IDENTITY = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];

/** A git repository of the project as it is in this work tree. */
export async function copyProject(home: TempHome, name: string) {
  const listed = await exec(home, ["git", "-c", "safe.directory=*", "ls-files", "-coz", "--exclude-standard"], {
    cwd: ROOT,
  });
  for (const file of listed.stdout.split("\0").filter((path) => path && existsSync(join(ROOT, path)))) {
    home.mkdir(dirname(join(name, file)));
    copyFileSync(join(ROOT, file), home.path(name, file));
  }
  for (const args of [["init"], ["add", "."], ["commit", "-m", "First"]]) {
    await exec(home, ["git", ...GIT_IDENTITY, ...args], { cwd: home.path(name) });
  }
  return home.path(name);
}

/** The batch file that npm writes on Windows for a script with a `#!/usr/bin/env PROGRAM` line. */
export function npmShim(program: string, script: string) {
  return [
    ...["@ECHO off", "GOTO start", ":find_dp0", "SET dp0=%~dp0", "EXIT /b", ":start", "SETLOCAL", "CALL :find_dp0", ""],
    ...[`IF EXIST "%dp0%\\${program}.exe" (`, `  SET "_prog=%dp0%\\${program}.exe"`, ") ELSE ("],
    ...[`  SET "_prog=${program}"`, "  SET PATHEXT=%PATHEXT:;.JS;=;%", ")", ""],
    `endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%"  "%dp0%\\${script}" %*\r\n`,
  ].join("\r\n");
}

export const SESSION_ID = "0b5e55ed-1111-4222-8333-444455556666";

/** One Claude Code session, started in the folder that this gives. */
export function writeSession(home: TempHome, id = SESSION_ID, prompt = "修复 the flaky handshake") {
  const cwd = home.mkdir("my project");
  const common = { sessionId: id, cwd, timestamp: "2026-01-02T03:04:05Z" };
  const reply = { role: "assistant", content: [{ type: "text", text: "The retry was missing." }] };
  const records = [
    { ...common, type: "user", uuid: "u1", parentUuid: null, message: { role: "user", content: prompt } },
    { ...common, type: "assistant", uuid: "a1", parentUuid: "u1", message: reply },
  ];
  home.write(`.claude/projects/project/${id}.jsonl`, jsonl(...records));
  return cwd;
}
