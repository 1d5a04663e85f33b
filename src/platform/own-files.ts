// Every file and folder that cw keeps for itself is named here.
import { join } from "node:path";
import type { Host } from "./host";

/** These are the user's data. A change to one needs a new version of its format and a migration. */
type DataName =
  | "archive.db"
  | "memory.db"
  | "forgotten.json"
  | "marks.json"
  | "names.json"
  | "rebuilt.json"
  | "summaries.json"
  | "threads.json"
  | "pulls.json"
  | `synced-${"labels" | "memories"}.json`
  | "project-stores.json"
  | "setup.json"
  | "machine_id"
  | "deleted"
  | "imported"
  | "sync"
  | "worktrees"
  | `${"archive" | "forgotten" | "import" | "marks" | "memory" | "rebuilt" | "sync" | "threads"}.lock`
  | `${"pulls" | "synced-labels"}.lock`;

/** cw makes each of these again when it is missing or damaged. */
type CacheName =
  | "index.db"
  | "machine-targets.json"
  | "prices.json"
  | "published.json"
  | "staged.json"
  | "upkeep.json"
  | "upkeep-announced"
  | "sync-files.txt"
  | "zcode-no-tui.json"
  | "whole-blocks"
  | "listings"
  | `${string}-listings`
  | "open"
  | "scans"
  | "synced"
  | "handoffs"
  | "judge"
  | "answers"
  | "vaults"
  | "worktrees"
  | "scratch"
  | `${"publish" | "upkeep" | "upkeep-next"}.lock`;

/** The Python crossweave shares these, and looks for them in the home whatever the XDG variables say. */
const SHARED_FOLDERS = { "aliases.json": ".config", machines: ".config", machine_id: ".cache" };

export function dataPath(host: Host, name: DataName, ...below: string[]): string {
  return join(host.dataDir, name, ...below);
}

export function cachePath(host: Host, name: CacheName, ...below: string[]): string {
  return join(host.cacheDir, name, ...below);
}

export function sharedPath(host: Host, name: keyof typeof SHARED_FOLDERS): string {
  return join(host.home, SHARED_FOLDERS[name], "crossweave", name);
}
