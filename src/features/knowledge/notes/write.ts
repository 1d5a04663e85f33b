// The judge writes sessions up as notes.

import { join } from "node:path";
import type { Catalog } from "../../../catalog/catalog";
import type { Filter, Project } from "../../../catalog/sessions";
import { bareId, listSessions, NO_TITLE, projectOf, withoutUnchangedCopies } from "../../../catalog/sessions";
import { listDir, readText } from "../../../platform/files";
import { formatDay } from "../../../platform/format";
import type { Host } from "../../../platform/host";
import { lock } from "../../../platform/lock";
import type { Session } from "../../../session/model";
import type { Judge } from "../judge/judge";
import { requireWords } from "../judge/subjects";
import { study } from "../study";
import { VaultContents } from "./contents";
import { frontmatter, parseDocument, yamlString } from "./frontmatter";
import { nameKey, type Section, safeName, writeVaultFile } from "./markdown";
import { noteText } from "./note";
import { writeProjectIndex } from "./project-index";
import { belongsTo, folderFor, portableRoot } from "./projects";
import { deservesNote } from "./task";
import { vaultCachePath } from "./vault";

/** Whoever writes in the vault holds this lock, and looks at the vault's contents only once it has it. */
export function lockVault(host: Host, vault: string): Promise<Disposable> {
  return lock(vaultCachePath(host, vault, "lock"));
}

/** No other note has it, in any folder, since links go by file name alone. */
function freeFileName(vault: VaultContents, folder: string, { id, title, updated }: Session): string {
  const short = safeName(bareId(id).slice(0, 8));
  const stem = `${formatDay(updated)} ${(title !== NO_TITLE && safeName(title)) || short}`;
  const taken = new Set(
    [...vault.allNotes().map(({ file }) => file), ...listDir(join(vault.path, folder))].map(nameKey),
  );
  for (let clash = 0; ; clash++) {
    const file = `${[stem, clash > 0 && short, clash > 1 && clash].filter(Boolean).join(" ")}.md`;
    if (!taken.has(nameKey(file))) return file;
  }
}

function saveNote(vault: VaultContents, session: Session, sections: Section[]): string {
  const project = projectOf(session.project);
  const earlier = vault.noteState(session) && vault.noteOf(session);
  const folder = earlier?.folder ?? folderFor(vault, project);
  const path = vault.pathOf({ folder, file: earlier?.file ?? freeFileName(vault, folder, session) });
  const root = portableRoot(vault.host, project.root);
  writeVaultFile(path, noteText({ session, sections, project: folder, root }, readText(path)));
  writeProjectIndex(new VaultContents(vault.host, vault.path), folder);
  return path;
}

/** Writes or rewrites a session's note and its project's index, and gives the note's path. */
export async function writeNote(catalog: Catalog, judge: Judge, vault: string, session: Session): Promise<string> {
  requireWords(session);
  const sections = await study(catalog, judge, session, "note");
  using _ = await lockVault(catalog.host, vault);
  return saveNote(new VaultContents(catalog.host, vault), session, sections);
}

export function withoutFreshNote(host: Host, vault: string, sessions: Session[]): Session[] {
  const contents = new VaultContents(host, vault);
  return sessions.filter((session) => contents.noteState(session) !== "fresh");
}

/** Gives the sessions that `--all` writes up. */
export async function sessionsToNote(catalog: Catalog, vault: string, filter: Filter): Promise<Session[]> {
  const sessions = withoutUnchangedCopies(catalog, await listSessions(catalog, filter));
  return withoutFreshNote(catalog.host, vault, sessions.filter(deservesNote));
}

/** This lock is held for a whole `--all`, so that two runs never pay for the same note. */
export function lockSweep(host: Host, vault: string, onWait: () => void): Promise<Disposable> {
  return lock(vaultCachePath(host, vault, "sweep"), onWait);
}

/** Points the notes of a project that has moved at its new root. They stay in their folder. */
export async function moveNotes(host: Host, vault: string, from: Project, to: Project): Promise<void> {
  using _ = await lockVault(host, vault);
  const contents = new VaultContents(host, vault);
  for (const note of contents.allNotes().filter(belongsTo(host, from))) {
    const { entries, body } = parseDocument(readText(contents.pathOf(note)) ?? "");
    if (entries.size === 0) continue;
    entries.set("root", `root: ${yamlString(portableRoot(host, to.root))}`);
    writeVaultFile(contents.pathOf(note), frontmatter({}, { entries, body }) + body);
  }
}
