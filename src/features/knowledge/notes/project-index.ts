import { join } from "node:path";
import { formatTime } from "../../../platform/format";
import type { VaultContents } from "./contents";
import { frontmatter, listField, minuteOf, readHead, yamlString } from "./frontmatter";
import { linkTo, literal, resumeCommand, writeVaultFile } from "./markdown";
import { readNote } from "./note";
import { INDEX_FILE } from "./vault";

const NOTES_FOR_OPEN_ITEMS = 5;
const INDEX_TAG = "ai-project";

/**
 * Rewrites a folder's `_index.md` from its notes, even when the last was deleted, and gives its path. One without cw's
 * tag is the user's own, and is left alone.
 */
export function writeProjectIndex(vault: VaultContents, folder: string): string | undefined {
  const path = join(vault.path, folder, INDEX_FILE);
  const earlier = readHead(path);
  if (earlier ? !listField(earlier, "tags").includes(INDEX_TAG) : vault.notesIn(folder).length === 0) return undefined;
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
      `| ${formatTime(updated)} | ${literal(tool)} | ${link} | \`${resumeCommand(tool, session)}\` |`,
  );
  const fields = { project: yamlString(folder), generated: minuteOf(Date.now()), tags: `[${INDEX_TAG}]` };
  const body = [
    `# ${literal(folder)}`,
    "## Open",
    open.join("\n\n") || "Nothing is open in the newest notes.",
    "## Sessions",
    ["| When | Tool | Note | Resume |", "| --- | --- | --- | --- |", ...rows].join("\n"),
  ];
  writeVaultFile(path, `${frontmatter(fields)}${body.join("\n\n")}\n`);
  return path;
}

export function writeProjectIndexes(vault: VaultContents): string[] {
  return vault.folderNames.flatMap((folder) => writeProjectIndex(vault, folder) ?? []);
}
