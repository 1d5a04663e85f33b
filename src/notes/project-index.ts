import { join } from "node:path";
import { readText } from "../platform/files";
import type { VaultContents } from "./contents";
import { frontmatter, minuteOf, quoted } from "./frontmatter";
import { linkTo, literal, resumeCommand, writeVaultFile } from "./markdown";
import { readNote } from "./note";
import { INDEX_FILE } from "./vault";

const NOTES_FOR_OPEN_ITEMS = 5;

/** Rewrites a folder's `_index.md` from its notes, and gives its path. */
export function writeProjectIndex(vault: VaultContents, folder: string): string {
  const notes = vault
    .notesIn(folder)
    .flatMap((entry) => {
      const note = readNote(vault.pathOf(entry));
      return note ? [{ ...note, updated: note.updated || entry.updated, link: linkTo(entry.file) }] : [];
    })
    .sort((a, b) => b.updated - a.updated);
  const open = notes
    .slice(0, NOTES_FOR_OPEN_ITEMS)
    .filter(({ openItems }) => openItems.length > 0)
    .map(({ link, openItems }) => [`From ${link}:`, ...openItems.map((item) => `- ${item}`)].join("\n"));
  const rows = notes.map(
    ({ updated, tool, session, link }) =>
      `| ${minuteOf(updated).replace("T", " ")} | ${literal(tool)} | ${link} | \`${resumeCommand(tool, session)}\` |`,
  );
  const fields = { project: quoted(folder), generated: minuteOf(Date.now()), tags: "[ai-project]" };
  const body = [
    `# ${literal(folder)}`,
    "## Open",
    open.join("\n\n") || "Nothing is open in the newest notes.",
    "## Sessions",
    ["| When | Tool | Note | Resume |", "| --- | --- | --- | --- |", ...rows].join("\n"),
  ];
  const path = join(vault.path, folder, INDEX_FILE);
  writeVaultFile(path, `${frontmatter(fields)}${body.join("\n\n")}\n`);
  return path;
}

/** Every project's index, including that of one whose last note was deleted. */
export function writeProjectIndexes(vault: VaultContents): string[] {
  const hasIndex = (folder: string): boolean =>
    readText(join(vault.path, folder, INDEX_FILE))?.includes("ai-project") ?? false;
  return vault.folderNames
    .filter((folder) => vault.notesIn(folder).length > 0 || hasIndex(folder))
    .map((folder) => writeProjectIndex(vault, folder));
}
