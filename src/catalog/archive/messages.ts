import { readWhole } from "../../agents/read";
import { requireAgent } from "../../agents/registry";
import { CwError, errorCode } from "../../platform/errors";
import { debug } from "../../platform/log";
import { readTextPieces } from "../../platform/records";
import type { Message, Session, Source } from "../../session/model";
import { sanitizeMessage } from "../../session/transcript";
import type { Catalog } from "../catalog";
import { promptSource } from "../sessions/prompt-stores";
import { ForgottenReference } from "../sessions/references";
import { BLOCK_CHARS, Block, encodeBlock, SET_ASIDE, type StoredMessage, TOOLS } from "./blocks";
import { isArchived } from "./copies";
import { damageProblem, isBlockDamage, setAsideDamage } from "./damage";

export interface MessageOptions {
  /** False leaves secrets in, which needs the agent's own copy. */
  mask?: boolean;
  /** The caller wants no tool traffic, so it may be left out. */
  dialogueOnly?: boolean;
}

/** Which turns were rewound is known only at the end, so the messages wait in memory, compressed. */
async function readFromStore(source: Source, mask: boolean): Promise<Iterable<Message>> {
  const blocks: Uint8Array[] = [];
  let open: StoredMessage[] = [];
  let chars = 0;
  const add = (message: Message): void => {
    open.push({ ...sanitizeMessage(message, mask), seq: 0 });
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
  return {
    *[Symbol.iterator]() {
      for (const block of blocks) yield* new Block(block).messages().filter(({ turn }) => !abandoned.has(turn));
    },
  };
}

/** Brings one session's copy up to date, unless another cw is writing or the archive is unusable, and says if it did. */
export async function archiveNow(catalog: Catalog, source: Source): Promise<boolean> {
  if (isArchived(catalog, source)) return true;
  try {
    await catalog.refresh({ sources: [source], opportunistic: true });
  } catch (error) {
    debug("not archived", { id: source.id, code: errorCode(error) });
  }
  return isArchived(catalog, source);
}

/**
 * A copy's live branch, which can be gone through more than once. Its blocks are taken at once, still compressed, so a
 * slow reader neither sees what another cw archives meanwhile nor keeps the database's log from being emptied.
 */
export function messagesOfCopy(catalog: Catalog, id: number, dialogueOnly = false): Iterable<StoredMessage> {
  const { archive } = catalog;
  const [abandoned, messages] = catalog.snapshot(() => {
    if (archive.blockIds(id, SET_ASIDE).length > 0) catalog.report(damageProblem(catalog, archive.copy(id)));
    return [new Set(archive.abandoned(id)), archive.reader(id, dialogueOnly)] as const;
  });
  return {
    *[Symbol.iterator]() {
      try {
        for (const message of messages()) if (!abandoned.has(message.turn)) yield message;
      } catch (error) {
        if (!isBlockDamage(error)) throw error;
        using held = catalog.tryLock();
        if (held) setAsideDamage(catalog);
        throw new CwError("part of this session's archive copy is damaged", "run the command again to get past it");
      }
    },
  };
}

/** A session's live branch. It comes from the archive where possible, and never waits for another cw. */
export async function messagesOf(
  catalog: Catalog,
  session: Session,
  options: MessageOptions = {},
): Promise<Iterable<Message>> {
  const { key } = session;
  const source = session.source ?? promptSource(catalog, session);
  // A picker or a long run of a judge may hold a session that has been forgotten since.
  if (catalog.hideForgotten().has(session)) throw new ForgottenReference(session);
  const fetched = catalog.fetched.get(key);
  if (options.mask === false) {
    if (fetched) throw new CwError(`only a masked copy leaves ${session.machine}`, "use --no-redact there");
    if (source) return readFromStore(source, false);
    throw new CwError(`${session.tool} has deleted this session, and cw's copy is masked`, "leave out --no-redact");
  }
  if (fetched) return fetched;
  if (source && !(await archiveNow(catalog, source))) return readFromStore(source, true);
  const archived = catalog.ifReadable(() => {
    const copy = catalog.table.row(key)?.copy;
    return copy ? messagesOfCopy(catalog, copy, options.dialogueOnly) : undefined;
  });
  if (archived) return archived;
  if (source) return readFromStore(source, true);
  throw new CwError("the archive no longer holds this session", "run cw to list again");
}

/** Looks up a copy's calls and results by `seq`, unpacking only the blocks that a binary search meets. */
export function toolMessageFinder({ archive }: Catalog, copy: number): (seq: number) => StoredMessage | undefined {
  const ids = archive.blockIds(copy, TOOLS);
  const firstSeqs: number[] = [];
  let open: StoredMessage[] = [];
  const unpack = (at: number): number => {
    if (firstSeqs[at] === undefined || open[0]?.seq !== firstSeqs[at])
      open = new Block(archive.blockData(ids[at] as number) as Uint8Array).messages();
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
