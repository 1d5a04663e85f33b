import { rmSync } from "node:fs";
import { agents } from "../../../agents/registry";
import { CwError, describeError, UsageError } from "../../../platform/errors";
import { followLinks, readText, statOf, writeAtomic } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import { sharedPath } from "../../../platform/own-files";
import { COMMAND_NAMES, filesNamed, launcherPath, linkTarget, ownBinary, ownerOf, writeLauncher } from "./launchers";

export interface Alias {
  name: string;
  path: string;
  /** `python` is a launcher that still starts the Python crossweave; `other`, a file that is not cw's. */
  state: "ok" | "missing" | "python" | "other";
}

const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

function faultOf(name: string): string | undefined {
  if (!/^[A-Za-z0-9][\w.-]{0,99}$/.test(name)) {
    return "a name is up to 100 letters, digits, dots, underscores and dashes, and starts with a letter or digit";
  }
  if (COMMAND_NAMES.includes(name.toLowerCase().replace(/\.(exe|cmd)$/, ""))) return "the installer owns that name";
  return WINDOWS_DEVICE.test(name) ? "Windows reserves that name" : undefined;
}

export function aliasNames(host: Host): string[] {
  const path = sharedPath(host, "aliases.json");
  const text = readText(path);
  if (!text?.trim()) return [];
  try {
    const names: unknown = JSON.parse(text)?.names;
    if (!Array.isArray(names)) throw new Error('it has no "names" list');
    for (const name of names) {
      const fault = typeof name === "string" ? faultOf(name) : "a name is a string";
      if (fault) throw new Error(`${JSON.stringify(name)}: ${fault}`);
    }
    return [...new Set<string>(names)].sort();
  } catch (error) {
    throw new CwError(`cannot use ${path} (${describeError(error)})`, 'correct it; it should read {"names": ["ai"]}');
  }
}

function saveNames(host: Host, names: string[]): void {
  // People keep this file with their dotfiles, behind a link.
  const file = followLinks(sharedPath(host, "aliases.json"));
  writeAtomic(file, `${JSON.stringify({ names: [...new Set(names)].sort() }, null, 2)}\n`);
}

function describe(host: Host, name: string): Alias {
  const path = launcherPath(host, name);
  // A link whose binary has moved away holds nothing to lose.
  const files = filesNamed(host, name).filter((file) => statOf(file) || !linkTarget(file));
  const foreign = files.find((file) => ownerOf(file) === "other");
  if (foreign) return { name, path: foreign, state: "other" };
  if (!files.includes(path)) return { name, path, state: "missing" };
  return { name, path, state: ownerOf(path) === "python" ? "python" : "ok" };
}

export function listAliases(host: Host): Alias[] {
  return aliasNames(host).map((name) => describe(host, name));
}

/** With no names, it makes every recorded alias again. All are checked before any is written. */
export function addAliases(host: Host, requested: string[]): Alias[] {
  const recorded = aliasNames(host);
  const names = requested.length > 0 ? [...new Set(requested)] : recorded;
  if (names.length === 0) throw new UsageError("no alias is named, and none is recorded", "try cw alias add ai");
  for (const name of names) {
    const fault = faultOf(name);
    if (fault) throw new UsageError(`"${name}" cannot be an alias`, fault);
    const agent = agents.find(({ program }) => program === name.toLowerCase());
    if (agent) throw new UsageError(`"${name}" is the command that starts ${agent.label}`, "pick another name");
    const [existing] = filesNamed(host, name);
    // The list may come from another machine, so being on it does not make a file here cw's.
    const taken = recorded.includes(name) ? describe(host, name).state === "other" : existing;
    if (taken) throw new CwError(`${existing} exists and is not an alias of cw`, "move it away or pick another name");
  }
  const binary = ownBinary();
  saveNames(host, [...recorded, ...names]);
  for (const name of names) writeLauncher(host, name, binary);
  return names.map((name) => ({ name, path: launcherPath(host, name), state: "ok" }));
}

/** Gives each alias as it was. A file that has since become something else is left in place. */
export function removeAliases(host: Host, names: string[]): Alias[] {
  const recorded = aliasNames(host);
  const unknown = names.find((name) => !recorded.includes(name));
  if (unknown !== undefined) throw new CwError(`"${unknown}" is not an alias`, "cw alias list shows them");
  const aliases = [...new Set(names)].map((name) => describe(host, name));
  for (const { path, state } of aliases) if (state !== "other") rmSync(path, { force: true });
  const kept = recorded.filter((name) => !names.includes(name));
  saveNames(host, kept);
  return aliases;
}
