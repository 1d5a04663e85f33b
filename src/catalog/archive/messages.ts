import { readWhole } from "../../agents/read";
import { requireAgent } from "../../agents/registry";
import { CwError, errorCode } from "../../platform/errors";
import { debug } from "../../platform/log";
import { readTextPieces } from "../../platform/records";
import { isFromSideFile, type Message, type Session, type Source } from "../../session/model";
import { sanitizeMessage } from "../../session/text";
import { branchOf, type Written } from "../../session/turn-tree";
import type { Catalog } from "../catalog";
import { promptSource } from "../sessions/prompt-stores";
import { ForgottenReference } from "../sessions/references";
import { BLOCK_CHARS, decodeBlock, encodeBlock, SET_ASIDE, type StoredMessage, TOOLS } from "./blocks";
import { isArchived } from "./copies";
import { damageProblem, isBlockDamage, setAsideDamage } from "./damage";

export interface MessageOptions {
  /** False leaves secrets in, which needs the agent's own copy. */
  mask?: boolean;
  /** The caller wants no tool traffic, so it may be left out. */
  dialogueOnly?: boolean;
}

/** The archive takes in a side file when it meets it, so in a session that has grown since, it lies among the others. */
function sideFileNumbers(catalog: Catalog, source: Source): Map<number, bigint> {
  const read = (): [number, bigint][] => {
    const { archive, table } = catalog;
    const copy = table.copyOf(source);
    if (!copy || Object.keys(archive.progress(copy).sideFiles).length === 0) return [];
    const saved = archive.messages(copy).filter(isFromSideFile);
    return saved.map(({ seq, text }): [number, bigint] => [seq, Bun.hash.xxHash3(text)]).toArray();
  };
  return new Map(catalog.ifReadable(read));
}

/**
 * Numbers the messages as the archive does. Which turns were rewound is known only at the end, so they wait in memory,
 * compressed.
 */
async function readFromStore(catalog: Catalog, source: Source, mask: boolean): Promise<Written> {
  const blocks: Uint8Array[] = [];
  let open: StoredMessage[] = [];
  let [chars, next] = [0, 0];
  const taken = sideFileNumbers(catalog, source);
  const unclaimed = Map.groupBy(taken.keys(), (seq) => taken.get(seq));
  const numberOf = (message: Message): number => {
    const known = isFromSideFile(message) ? unclaimed.get(Bun.hash.xxHash3(sanitizeMessage(message).text)) : undefined;
    while (taken.has(next)) next++;
    return known?.shift() ?? next++;
  };
  const add = (message: Message): void => {
    open.push({ ...sanitizeMessage(message, mask), seq: numberOf(message) });
    chars += message.text.length;
    if (chars < BLOCK_CHARS) return;
    blocks.push(encodeBlock(open));
    [open, chars] = [[], 0];
  };
  const abandoned = new Set((await readWhole(source, add)).abandoned);
  for (const path of requireAgent(source.tool).sideFiles?.(source) ?? []) {
    for (const { text } of readTextPieces(path, 0)) if (text) add({ role: "output", text, time: 0, turn: 0 });
  }
  blocks.push(encodeBlock(open));
  const messages = {
    *[Symbol.iterator]() {
      for (const block of blocks) yield* decodeBlock(block);
    },
  };
  return { messages, abandoned };
}

/** Brings some sessions' copies up to date, unless another cw is writing or the archive is unusable, and says if it did. */
export async function archiveNow(catalog: Catalog, ...wanted: Source[]): Promise<boolean> {
  const sources = wanted.filter((source) => !isArchived(catalog, source));
  if (sources.length === 0) return true;
  try {
    await catalog.refresh({ sources, opportunistic: true });
  } catch (error) {
    debug("not archived", { id: sources[0]?.id, code: errorCode(error) });
  }
  return sources.every((source) => isArchived(catalog, source));
}

/**
 * A copy's blocks are taken at once, still compressed, so a slow reader neither sees what another cw archives meanwhile
 * nor keeps the database's log from being emptied.
 */
function writtenInCopy(catalog: Catalog, id: number, dialogueOnly = false): Written {
  const { archive } = catalog;
  const [abandoned, read] = catalog.snapshot(() => {
    if (archive.blockIds(id, SET_ASIDE).length > 0) catalog.report(damageProblem(catalog, archive.copy(id)));
    return [new Set(archive.abandoned(id)), archive.reader(id, dialogueOnly)] as const;
  });
  const messages = {
    *[Symbol.iterator]() {
      try {
        yield* read();
      } catch (error) {
        if (!isBlockDamage(error)) throw error;
        using held = catalog.tryLock();
        if (held) setAsideDamage(catalog);
        throw new CwError("part of this session's archive copy is damaged", "run the command again to get past it");
      }
    },
  };
  return { messages, abandoned };
}

/** A copy's live branch, which can be gone through more than once. */
export function messagesOfCopy(catalog: Catalog, id: number): Iterable<Message> {
  return branchOf(writtenInCopy(catalog, id));
}

/** A session's messages on every branch. They come from the archive where possible, and never wait for another cw. */
export async function writtenIn(catalog: Catalog, session: Session, options: MessageOptions = {}): Promise<Written> {
  const { key } = session;
  const source = session.source ?? promptSource(catalog, session);
  // A picker or a long run of a judge may hold a session that has been forgotten since.
  if (catalog.hideForgotten().has(session)) throw new ForgottenReference(session);
  const fetched = catalog.fetched.get(key);
  if (options.mask === false) {
    if (fetched) throw new CwError(`only a masked copy leaves ${session.machine}`, "use --no-redact there");
    if (source) return readFromStore(catalog, source, false);
    throw new CwError(`${session.tool} has deleted this session, and cw's copy is masked`, "leave out --no-redact");
  }
  if (fetched) return { messages: fetched, abandoned: new Set() };
  if (source && !(await archiveNow(catalog, source))) return readFromStore(catalog, source, true);
  const archived = catalog.ifReadable(() => {
    const copy = catalog.table.row(key)?.copy;
    return copy ? writtenInCopy(catalog, copy, options.dialogueOnly) : undefined;
  });
  if (archived) return archived;
  if (source) return readFromStore(catalog, source, true);
  throw new CwError("the archive no longer holds this session", "run cw to list again");
}

/** A session's live branch, or with `branch` the one that goes through that turn, as a hit's place names it. */
export async function messagesOf(
  catalog: Catalog,
  session: Session,
  options: MessageOptions & { branch?: number | null } = {},
): Promise<Iterable<Message>> {
  return branchOf(await writtenIn(catalog, session, options), options.branch ?? undefined);
}

/** Looks up a copy's calls and results by `seq`, unpacking only the blocks that a binary search meets. */
export function toolMessageFinder({ archive }: Catalog, copy: number): (seq: number) => StoredMessage | undefined {
  const ids = archive.blockIds(copy, TOOLS);
  const firstSeqs: number[] = [];
  let open: StoredMessage[] = [];
  const unpack = (at: number): number => {
    if (firstSeqs[at] === undefined || open[0]?.seq !== firstSeqs[at])
      open = decodeBlock(archive.blockData(ids[at] as number) as Uint8Array);
    firstSeqs[at] = open[0]?.seq ?? 0;
    return firstSeqs[at];
  };
  return (seq) => {
    if (ids.length === 0) return undefined;
    let [low, high] = [0, ids.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((firstSeqs[middle] ?? unpack(middle)) <= seq) low = middle;
      else high = middle - 1;
    }
    unpack(low);
    return open.find((message) => message.seq === seq);
  };
}
