// This decides which notes are a project's, and which folder its new ones go to.
import { realpathSync } from "node:fs";
import { win32 } from "node:path";
import { type Project, projectFinder } from "../../../catalog/sessions";
import { expandPath, type Host, tildePath } from "../../../platform/host";
import type { NoteHeader, VaultContents } from "./contents";
import { nameKey, safeName } from "./markdown";
import { WIKI_FOLDER } from "./vault";

const [HOME, UNSORTED] = ["_home", "_unsorted"];
const RESERVED = [HOME, UNSORTED, WIKI_FOLDER, "_machines"];

/** A root under the home starts with `~`, so that a vault synced between machines keeps a project's notes together. */
export function portableRoot(host: Host, root: string): string {
  const short = tildePath({ ...host, home: realpathSync(host.home) }, root);
  return short === root ? root : short.replaceAll("\\", "/");
}

/** Gives a test for whether a note is about a project. The folder does not say: the Python crossweave goes by name alone. */
export function belongsTo(host: Host, project: Project): (note: NoteHeader) => boolean {
  const projectOf = projectFinder();
  return ({ place }) => projectOf(place.startsWith("~") ? expandPath(host, place) : place).root === project.root;
}

/** Gives the project's name or, when that folder has another project's notes, the name with what tells the two apart. */
export function folderFor(vault: VaultContents, project: Project): string {
  const root = portableRoot(vault.host, project.root);
  if (!root) return UNSORTED;
  if (root === "~") return HOME;
  const name = safeName(project.name) || "project";
  const parent = safeName(win32.basename(win32.dirname(project.root)));
  const unique = `${name} (${Bun.hash.crc32(root).toString(16)})`;
  const isOurs = belongsTo(vault.host, project);
  const usable = [name, ...(parent ? [`${name} (${parent})`] : []), unique]
    .map((wanted) => vault.folderNames.find((folder) => nameKey(folder) === nameKey(wanted)) ?? wanted)
    .filter((folder) => !RESERVED.includes(nameKey(folder)) && vault.notesIn(folder).every(isOurs));
  return usable.find((folder) => vault.notesIn(folder).length > 0) ?? usable[0] ?? unique;
}
