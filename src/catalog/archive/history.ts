// A rewrite of a transcript leaves a previous copy, which is kept for as long as it holds anything that the current lacks.
import type { Archive } from "./archive";
import { DIALOGUE, inOrder, type StoredMessage } from "./blocks";

/** Only so many of the latest are compared after each rewrite, which bounds its cost. An older one simply stays. */
const COMPARED_COPIES = 4;

function markOf({ role, text }: StoredMessage): bigint {
  return Bun.hash.xxHash3(`${role} ${text}`);
}

/** A message is held if the holder has it anywhere, or has in its place one that goes on from it, as a streamed reply does. */
function holdsMessagesOf(archive: Archive, holder: number, copy: number): boolean {
  const spare = new Map<bigint, number>();
  const count = (message: StoredMessage, by: number): void => {
    const mark = markOf(message);
    spare.set(mark, (spare.get(mark) ?? 0) + by);
  };
  const later = archive.messages(holder);
  for (const message of archive.messages(copy)) {
    const other = later.next().value;
    if (other?.role === message.role && other.text.startsWith(message.text)) continue;
    count(message, -1);
    if (other) count(other, 1);
  }
  for (const other of later) count(other, 1);
  return spare.values().every((left) => left >= 0);
}

function holdsAllOf(archive: Archive, holder: number, copy: number): boolean {
  return (
    archive.progress(holder).stored >= archive.progress(copy).stored &&
    archive.requestMarks(copy).isSubsetOf(archive.requestMarks(holder)) &&
    holdsMessagesOf(archive, holder, copy)
  );
}

export function supersede(archive: Archive, copy: number): void {
  archive.saveProgress(copy, { ...archive.progress(copy), superseded: true });
}

/** Drops the previous copies that hold nothing of their own. An original may, as it has images and reasoning too. */
export function pruneCopies(archive: Archive, key: string): void {
  const previous = archive.copyIds(key);
  const current = previous.pop() as number;
  for (const copy of previous.slice(-COMPARED_COPIES)) {
    const { count, superseded } = archive.progress(copy);
    if (superseded || !holdsAllOf(archive, current, copy)) continue;
    if (count > 0 && archive.hasOriginal(copy)) supersede(archive, copy);
    else archive.removeCopy(copy);
  }
}

function countReplies(archive: Archive, copy: number): number {
  return inOrder(archive.laneData(copy, DIALOGUE), []).reduce((sum, { role }) => sum + Number(role === "assistant"), 0);
}

/**
 * Lets a new reading of the same records take an old one's place. A reader does not take replies away, so if there are
 * fewer, a file that the first reading drew on has gone, and the old copy stays.
 */
export function replaceReading(archive: Archive, old: number, fresh: number): void {
  archive.moveOriginal(old, fresh);
  if (countReplies(archive, fresh) < countReplies(archive, old)) supersede(archive, old);
  else archive.removeCopy(old);
}
