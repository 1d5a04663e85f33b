// Stores that live in project directories. Walking the home for them is slow and raises privacy prompts on macOS, so cw
// looks where it has reason to, and remembers where it found one.

import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { agents } from "../../agents/registry";
import { describeError } from "../../platform/errors";
import { expandPath, type Host, tildePath } from "../../platform/host";
import { debug } from "../../platform/log";
import { dataPath } from "../../platform/own-files";
import { VersionedRecord } from "../../platform/versioned";
import type { Problem } from "../../session/model";
import { checkoutChain } from "./project";

const SEEN_STORES = new VersionedRecord<{ files: string[] }>(
  1,
  ({ files }) => Array.isArray(files) && files.every((file) => typeof file === "string"),
);

type Report = (problem: Problem) => void;

/** Adds to the store files seen so far, and gives them all. One that has gone stays: its disk may only be unplugged. */
function remember(host: Host, found: string[], report?: Report): string[] {
  const path = dataPath(host, "project-stores.json");
  let known: string[];
  try {
    known = SEEN_STORES.read(path)?.files.map((file) => expandPath(host, file)) ?? [];
  } catch (error) {
    report?.({ path, message: describeError(error) });
    return found;
  }
  const all = [...new Set([...known, ...found])];
  try {
    if (all.length > known.length) SEEN_STORES.write(path, { files: all.map((file) => tildePath(host, file)) });
  } catch {
    debug("project stores not saved");
  }
  return all;
}

/** The files of that name in a directory and at the root of its repository. */
function storeFilesNear(directory: string, name: string): string[] {
  return [...new Set([directory, checkoutChain(directory)[0]])]
    .filter((folder) => existsSync(join(folder, name)))
    .map((folder) => join(realpathSync(folder), name));
}

/** The roots of an agent that keeps a file called `name` in each project: those `named`, those here, and those seen. */
export function projectRoots(host: Host, name: string, named: string[], report: Report): string[] {
  const seen = remember(host, storeFilesNear(host.cwd, name), report).filter((file) => basename(file) === name);
  // With none, the place that was looked at stands as an absent store.
  if (named.length + seen.length === 0) return [join(host.cwd, name)];
  const roots = [...named, ...seen].map((path) => (basename(path) === name ? dirname(path) : path));
  return [...new Set(roots.map((root) => (existsSync(root) ? realpathSync(root) : root)))];
}

/** Looks for such stores in the directories of sessions that were just read. The next scan includes what it finds. */
export function noteProjects(host: Host, directories: string[]): void {
  const places = [...new Set(directories)].filter((directory) => isAbsolute(directory));
  const names = agents.flatMap((agent) => agent.projectFile ?? []);
  const found = names.flatMap((name) => places.flatMap((directory) => storeFilesNear(directory, name)));
  if (found.length > 0) remember(host, found);
}
