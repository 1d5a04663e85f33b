import { readWhole } from "../../agents/read";
import { requireAgent } from "../../agents/registry";
import { CwError } from "../../platform/errors";
import { debug } from "../../platform/log";
import { readTextPieces } from "../../platform/records";
import type { Message, Session, Source } from "../../session/model";
import { sanitizeMessage } from "../../session/transcript";
import type { Catalog } from "../catalog";
import { type Archive, type Copy, explainArchiveError } from "./archive";
import { BLOCK_CHARS, Block, DIALOGUE, encodeBlock, SET_ASIDE, type StoredMessage } from "./blocks";
import { damageMetError, damageProblem, isBlockDamage, setAsideDamage } from "./damage";
import { tryLockArchive, useIndex } from "./refresh";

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

/** Brings one session's archive copy up to date, unless another cw is writing there or the archive is unusable. */
export async function archiveNow(catalog: Catalog, key: string, source: Source): Promise<void> {
  try {
    using held = tryLockArchive(catalog);
    if (held) await useIndex(catalog, { sources: [[key, source]] }, () => {});
  } catch {
    debug("not archived", { key });
  }
}

/** A copy's live branch, which can be gone through more than once while the catalog is open. */
export function messagesOfCopy(catalog: Catalog, copy: Copy, dialogueOnly = false): Iterable<Message> {
  return {
    *[Symbol.iterator]() {
      try {
        if (catalog.archive.blockIds(copy.id, SET_ASIDE).length > 0) catalog.report(damageProblem(catalog, copy));
        yield* catalog.archive.messages(copy, dialogueOnly ? [DIALOGUE] : undefined);
      } catch (error) {
        if (!isBlockDamage(error)) throw explainArchiveError(catalog.host, error);
        using held = tryLockArchive(catalog);
        if (held) setAsideDamage(catalog.archive);
        throw damageMetError();
      }
    },
  };
}

/** A session's live branch: streamed from the archive where possible, and never waiting for the index. */
export async function messagesOf(
  catalog: Catalog,
  session: Session,
  options: MessageOptions = {},
): Promise<Iterable<Message>> {
  const { key, source } = session;
  const fetched = catalog.fetched.get(key);
  if (options.mask === false) {
    if (fetched) throw new CwError(`only a masked copy leaves ${session.machine}`, "use --no-redact there");
    if (source) return readFromStore(source, false);
    throw new CwError(`${session.tool} has deleted this session, and cw's copy is masked`, "leave out --no-redact");
  }
  if (fetched) return fetched;
  const currentCopy = (archive: Archive): Copy | undefined => {
    const row = archive.row(key);
    return row && (!source || row.stamp === source.stamp) ? archive.copy(row.copy) : undefined;
  };
  if (source && !catalog.fromArchive(currentCopy)) await archiveNow(catalog, key, source);
  const copy = catalog.fromArchive(currentCopy);
  if (copy) return messagesOfCopy(catalog, copy, options.dialogueOnly);
  if (source) return readFromStore(source, true);
  throw new CwError("the archive no longer holds this session", "run cw to list again");
}
