import { lstatSync, mkdirSync, readFileSync, readlinkSync, realpathSync, symlinkSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative } from "node:path";
import { Draft } from "../../../platform/drafts";
import { CwError } from "../../../platform/errors";
import { statOf, unlessMissing, writeAtomic } from "../../../platform/files";
import { expandPath, type Host } from "../../../platform/host";
import { findProgram } from "../../../platform/process";
import { buildInfo } from "./build-info";

export const COMMAND_NAMES = ["cw", "cx", "crossweave", "cb"];

/** Every cw binary holds these bytes, by virtue of this line, and so is recognised without being run. */
const BINARY_MARK = "crossweave:compiled-binary";
const WINDOWS_EXTENSIONS = [".exe", ".cmd", ".bat", ""];
const CMD_LAUNCHER = /^(@chcp 65001 >nul\r\n)?@"[^"]*(cw|crossweave)\.exe"( cb)? %\*\r\n$/i;
const PACKAGE_LAUNCHER = /node_modules[\\/]crossweave[\\/]/;
const PYTHON_NAMES = "crossweave|clisweave|aimux";
const PYTHON_ENTRY = new RegExp(
  `\\b(from|import|-m) (${PYTHON_NAMES})\\.(cli|cb|codebuddy\\w*)\\b|from crossweave import`,
);
const PYTHON_WRAPPER = /\bpy(thon[\d.]*)?(\.exe)?"? .*[\\/]bin[\\/](cw|cb)"? (%\*|"\$@")/i;
const PYTHON_FOLDER = new RegExp(`[\\\\/](${PYTHON_NAMES})[\\\\/]bin[\\\\/][^\\\\/]+$`);
// A pip launcher for Windows, the largest kind, is about 100 KB.
const LARGEST_LAUNCHER = 1 << 20;

export function binDir(host: Host): string {
  return expandPath(host, host.env.CROSSWEAVE_BIN_DIR || "~/.local/bin");
}

export function ownBinary(): string {
  if (buildInfo.target) return process.execPath;
  throw new CwError("this cw runs from source, so there is no binary to link to", "run the installer in the clone");
}

export function linkTarget(path: string): string | undefined {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;
}

export function isSameFile(one: string, other: string): boolean {
  const real = unlessMissing(() => realpathSync(one));
  return real !== undefined && real === unlessMissing(() => realpathSync(other));
}

/** Whose command a file is: this program's, the Python crossweave's, or someone else's. */
export function ownerOf(path: string): "cw" | "python" | "other" {
  try {
    const stats = statOf(path);
    if (!stats) {
      const gone = linkTarget(path) ?? "";
      if (PYTHON_FOLDER.test(gone)) return "python";
      return /^(cw|crossweave)$/.test(gone) || PACKAGE_LAUNCHER.test(gone) ? "cw" : "other";
    }
    if (!stats.isFile()) return "other";
    if (isSameFile(path, process.execPath)) return "cw";
    if (stats.size > LARGEST_LAUNCHER) return readFileSync(path).includes(BINARY_MARK) ? "cw" : "other";
    const text = readFileSync(path, "latin1");
    if (CMD_LAUNCHER.test(text) || PACKAGE_LAUNCHER.test(realpathSync(path) + text)) return "cw";
    return PYTHON_ENTRY.test(text) || PYTHON_WRAPPER.test(text) ? "python" : "other";
  } catch {
    // What cannot be read is not known to be ours.
    return "other";
  }
}

export function launcherPath(host: Host, name: string): string {
  return join(binDir(host), host.platform === "win32" ? `${name}.cmd` : name);
}

export function filesNamed(host: Host, name: string): string[] {
  return (host.platform === "win32" ? WINDOWS_EXTENSIONS : [""])
    .map((extension) => join(binDir(host), name + extension))
    .filter((path) => lstatSync(path, { throwIfNoEntry: false }));
}

/** Gives another program that has this name, in the bin folder or else on PATH. */
export function unrelatedCommand(host: Host, name: string): string | undefined {
  const here = filesNamed(host, name);
  const onPath = findProgram(host, name);
  return (here.length === 0 && onPath ? [onPath] : here).find((path) => ownerOf(path) === "other");
}

function batchLauncher(path: string, binary: string): string {
  // cmd.exe reads a batch file in the console's code page. A relative path mostly leaves the user's name out.
  const route = relative(dirname(path), binary).replaceAll("%", "%%");
  const utf8 = /[^ -~]/.test(route) ? "@chcp 65001 >nul\r\n" : "";
  // A batch file cannot set the name that a program sees itself called by.
  const command = basename(path) === "cb.cmd" ? " cb" : "";
  return `${utf8}@"${isAbsolute(route) ? "" : "%~dp0"}${route}"${command} %*\r\n`;
}

/** Makes `name` start the binary, in place of whatever had that name: a link, or on Windows a batch file. */
export function writeLauncher(host: Host, name: string, binary: string): void {
  const path = launcherPath(host, name);
  mkdirSync(dirname(path), { recursive: true });
  if (host.platform === "win32") {
    writeAtomic(path, batchLauncher(path, binary), { mode: 0o755 });
    return;
  }
  // The file may be the binary itself, under a name that the user gave it.
  if (!linkTarget(path) && isSameFile(path, binary)) return;
  using draft = new Draft(path);
  symlinkSync(isSameFile(dirname(binary), dirname(path)) ? basename(binary) : binary, draft.path);
  draft.finish();
}
