import { chmodSync, copyFileSync, mkdirSync, rmSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { CwError } from "../../../platform/errors";
import { listDir } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import { findProgram, shellQuote } from "../../../platform/process";
import {
  binDir,
  COMMAND_NAMES,
  filesNamed,
  isSameFile,
  linkTarget,
  ownBinary,
  ownerOf,
  unrelatedCommand,
  writeLauncher,
} from "./launchers";
import { replaceBinary } from "./replace-binary";

export interface Installation {
  binary: string;
  /** `commands` are the names that now start it. */
  commands: string[];
  /** `skipped` holds unrelated commands whose names were left to them. */
  skipped: { name: string; path: string }[];
  /** `shadowedBy` holds other copies of crossweave that PATH finds first. */
  shadowedBy: string[];
}

// These names are those of the Python crossweave's entry scripts. A link to anything else that imports it is the user's
// own program.
const PYTHON_COMMANDS = ["cw", "cx", "crossweave", "clisweave", "ai", "aim", "aimux", "ai-sessions"];

/** Gives the further names in the bin folder that lead to the Python crossweave. */
function pythonLinks(host: Host): string[] {
  const leadsToEntry = (path: string): boolean =>
    host.platform === "win32" ? /\.cmd$/i.test(path) : PYTHON_COMMANDS.includes(basename(linkTarget(path) ?? ""));
  return listDir(binDir(host))
    .map((file) => join(binDir(host), file))
    .filter((path) => leadsToEntry(path) && ownerOf(path) === "python")
    .map((path) => basename(path).replace(/\.cmd$/i, ""))
    .filter((name) => !COMMAND_NAMES.includes(name))
    .sort();
}

/** Copies the running binary into the bin folder and gives it its names. */
export async function selfInstall(host: Host): Promise<Installation> {
  const source = ownBinary();
  const skipped = COMMAND_NAMES.flatMap((name) => {
    const path = unrelatedCommand(host, name);
    return path ? [{ name, path }] : [];
  });
  const free = COMMAND_NAMES.filter((name) => !skipped.some((taken) => taken.name === name));
  const fileName = ["cw", "crossweave"].find((name) => free.includes(name));
  if (!fileName) {
    const paths = skipped.map(({ path }) => path).join(", ");
    throw new CwError(`other programs have the names cw and crossweave (${paths})`, "rename one of them");
  }
  const commands = [...free, ...pythonLinks(host)];
  const binary = join(binDir(host), host.platform === "win32" ? `${fileName}.exe` : fileName);
  mkdirSync(dirname(binary), { recursive: true });
  if (linkTarget(binary) || !isSameFile(binary, source)) {
    await replaceBinary(host, binary, (draft) => {
      copyFileSync(source, draft);
      chmodSync(draft, 0o755);
    });
  }
  for (const name of commands) {
    writeLauncher(host, name, binary);
    // On Windows, pip's NAME.exe would be found before NAME.cmd.
    for (const path of filesNamed(host, name)) if (ownerOf(path) === "python") rmSync(path);
  }
  const shadowedBy = commands
    .flatMap((name) => findProgram(host, name) ?? [])
    .filter((path) => !isSameFile(dirname(path), binDir(host)) && !isSameFile(path, binary));
  return { binary, commands, skipped, shadowedBy };
}

/** Gives what to type to put the bin folder on PATH, or undefined when it is there. */
export function pathAdvice(host: Host): string | undefined {
  const folder = binDir(host);
  const entries = (host.env.PATH ?? host.env.Path ?? "").split(delimiter).filter(isAbsolute);
  if (entries.some((entry) => isSameFile(entry, folder))) return undefined;
  if (host.platform === "win32") return "rundll32 sysdm.cpl,EditEnvironmentVariables";
  const shell = basename(host.env.SHELL ?? "");
  if (shell === "fish") return `fish_add_path ${shellQuote(folder)}`;
  // Terminals on macOS start login shells, which skip .bashrc.
  const files: Record<string, string> = {
    zsh: ".zshrc",
    bash: host.platform === "darwin" ? ".bash_profile" : ".bashrc",
  };
  return `echo ${shellQuote(`export PATH=${shellQuote(folder)}:"$PATH"`)} >> ~/${files[shell] ?? ".profile"}`;
}
