import type { Message } from "./model";

/** A change is what one edit did to one file. A line that the edit only repeated, as context, is in neither list. */
export interface Change {
  added: string[];
  removed: string[];
  /** The edit gave the file's whole text, so some of `added` may have been there before. */
  whole: boolean;
}

const PATCH_HEADER = /^\*\*\* (Add File|Update File|Delete File|Move to): (.+)/;

/** Each of `others` takes one equal line out of `lines`. */
function without(lines: string[], others: string[]): string[] {
  const counts = new Map<string, number>();
  for (const line of others) counts.set(line, (counts.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const count = counts.get(line) ?? 0;
    counts.set(line, count - 1);
    return count <= 0;
  });
}

/** The diffs of an edit call's `files` follow one another in its text. */
export function changesOf({ text, files = [] }: Pick<Message, "text" | "files">): Map<string, Change> {
  const blank = (): Change => ({ added: [], removed: [], whole: true });
  const changes = new Map<string, Change>();
  let current = blank();
  let next = 0;
  for (const line of text.split("\n")) {
    const [, verb] = PATCH_HEADER.exec(line) ?? [];
    const file = files[next];
    // A patch names each file in a header. Any other text opens with the first file's path.
    const opens = verb || (line && file?.endsWith(line)) || (next === 0 && !text.includes("*** Begin Patch"));
    if (file !== undefined && opens) {
      // A move names the file a second time, and the diff that follows is the new name's.
      current = changes.get(file) ?? blank();
      changes.set(file, current);
      current.whole &&= !verb || verb === "Add File";
      next++;
    } else if (/^(?:\+\+\+|---) (?:[ab]?\/|\S+\t)/.test(line)) current.whole = false;
    else if (line.startsWith("+")) current.added.push(line.slice(1));
    else if (line.startsWith("-")) current.removed.push(line.slice(1));
    else if (line.startsWith("@@")) current.whole = false;
  }
  return new Map(
    files.map((file) => {
      const { added, removed, whole } = changes.get(file) ?? blank();
      const change = { added: without(added, removed), removed: without(removed, added) };
      return [file, { ...change, whole: whole && removed.length === 0 }];
    }),
  );
}
