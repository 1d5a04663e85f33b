// A file in the vault lists a checksum of each line that cw wrote, by which a rewrite tells the user's lines from its own.

export const EARLIER_VERSION = "> [!quote]- Earlier version";

export function checksum(line: string): string {
  return (Bun.hash.crc32(line.trim()) >>> 2).toString(36);
}

export function checksumsOf(text: string, sum = checksum): string[] {
  return text.split("\n").flatMap((line) => (line.trim() ? sum(line) : []));
}

export function withoutOuterBlankLines(text: string): string {
  return text.replace(/^\s*\n/, "").trimEnd();
}

/** Gives the lines that the user added to a text of cw's, or changed in it. */
export function typedInto(text: string, checksums: string[] | undefined, sum = checksum): string {
  const lines = withoutOuterBlankLines(text).split("\n");
  // With no checksums there is no telling whose a line is, so all are kept, folded away.
  if (!checksums) return [EARLIER_VERSION, ...lines.map((line) => `> ${line}`.trimEnd())].join("\n");
  const unseen = [...checksums];
  const typed: string[] = [];
  for (const line of lines) {
    const at = line.trim() ? unseen.indexOf(sum(line)) : -1;
    if (at >= 0) unseen.splice(at, 1);
    else if (line.trim() || typed.at(-1)?.trim()) typed.push(line);
  }
  return withoutOuterBlankLines(typed.join("\n"));
}
