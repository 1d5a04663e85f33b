// Turns a session into archive blocks and their signatures. It touches no database, so it can run in a worker.

import { dirname, relative } from "node:path";
import { type Reading, readAppended, readerVersion, readWhole } from "../../agents/read";
import { requireAgent } from "../../agents/registry";
import { FINGERPRINT_BYTES, opensWith } from "../../platform/cursor";
import { statOf } from "../../platform/files";
import { readTextPieces } from "../../platform/records";
import { isFromSideFile, type Message, type Source } from "../../session/model";
import { sanitizeMessage } from "../../session/text";
import type { Copy } from "../archive/archive";
import {
  BLOCK_CHARS,
  decodeBlock,
  encodeBlock,
  inOrder,
  joinTexts,
  type Lane,
  laneOf,
  type StoredMessage,
} from "../archive/blocks";
import type { EditBatch } from "../archive/edits";
import { type Progress, storedTurn, withStoredTurns } from "../archive/progress";
import { type UsageBatch, UsageLog } from "../archive/usage";
import type { BlockIndexing } from "../search/search-index";
import { indexingOf } from "../search/search-index";
import { EditLog } from "./edit-log";

export interface PackJob {
  source: Source;
  earlier?: Earlier;
  /** The source is the original of the earlier copy, laid out in a scratch folder. */
  isOriginal?: boolean;
}

/** This is what a job knows of the archive's current copy. */
export interface Earlier extends Pick<Copy, "overview" | "source"> {
  progress: Progress;
  /** New messages may be added to the last two blocks of each lane. */
  tails: { id: number; data: Uint8Array }[][];
  /** These are its blocks of tool traffic, when it may be read afresh and some of its side files have gone. */
  toolBlocks?: Uint8Array[];
}

export interface PackedBlock {
  lane: Lane;
  data: Uint8Array;
  indexing: BlockIndexing;
  /** The earlier tail blocks whose messages this one opens with. */
  replaces: number[];
}

export interface PackedBatch {
  /** The blocks start a new copy: the transcript is new, or no longer opens with what the archive holds. */
  newCopy: boolean;
  blocks: PackedBlock[];
}

export interface Packed extends PackedBatch {
  reading: Reading;
  progress: Progress;
  edits: EditBatch;
  usage: UsageBatch;
  /** `usage` is not all of the copy's, because only new bytes were read or the transcript was rebuilt. */
  appended: boolean;
  /** The new copy is a new reading of the earlier one's records, and no rewrite. */
  isReread?: boolean;
}

/** A large session's blocks are handed over this many at a time, so that memory does not follow its size. */
const BATCH_BLOCKS = 256;
/** Appended messages are held until the read is known to be good, which is worth it only for so many bytes. */
const MAX_APPEND_BYTES = 32 << 20;
/** Packing and indexing a long block again is worth it only for this much new text. Less waits in a block of its own. */
const SHORT_CHARS = 4 << 10;

class Diverged extends Error {}

type OnBatch = (batch: PackedBatch) => void;

interface OpenBlock {
  messages: StoredMessage[];
  /** The count includes the text of the tails, which the messages follow. */
  chars: number;
  tails: { id: number; messages: StoredMessage[]; chars: number }[];
}

function spareLongTail(open: OpenBlock | undefined): void {
  const first = open?.tails[0]?.chars ?? 0;
  if (open && first > SHORT_CHARS && open.chars - first < SHORT_CHARS) open.tails.shift();
}

class Packer {
  readonly progress: Progress;
  readonly usage = new UsageLog();
  private readonly open: (OpenBlock | undefined)[] = [];
  private blocks: PackedBlock[] = [];
  private readonly edits: EditLog;

  constructor(
    private readonly earlier: PackJob["earlier"],
    private readonly onBatch?: OnBatch,
  ) {
    this.progress = structuredClone(
      earlier?.progress ?? { count: 0, hash: 0, stored: 0, sideFiles: {}, checkpoint: null },
    );
    this.edits = new EditLog(this.progress.openEdits);
  }

  add = (message: Message): void => {
    this.pass(message);
    // A synced transcript keeps the numbers that its own machine gave it, so that a place means the same on both.
    this.progress.stored = Math.max(this.progress.stored, message.seq ?? 0);
    this.store(withStoredTurns(this.progress, message));
  };

  /** Counts a message that the copy has already. */
  pass(message: Message): void {
    this.progress.count++;
    this.progress.hash = hashOn(this.progress.hash, message);
  }

  /** Takes over what an earlier copy has of side files, which cannot all be read again. */
  carrySideFiles({ progress, toolBlocks = [] }: Earlier): void {
    this.progress.sideFiles = { ...progress.sideFiles };
    for (const message of inOrder([], toolBlocks)) if (isFromSideFile(message)) this.store(message);
  }

  finish(source: Source, reading: Reading, appended = false): Packed {
    for (const path of requireAgent(source.tool).sideFiles?.(source) ?? []) this.addSideFile(source, path);
    for (const lane of [0, 1] as const) {
      spareLongTail(this.open[lane]);
      this.close(lane);
    }
    const [edits, usage] = [this.edits.finish(reading.overview.cwd), this.usage.finish()];
    const { checkpoint } = reading;
    const progress = {
      ...this.progress,
      openEdits: this.edits.open,
      checkpoint,
      reader: readerVersion(source.tool),
      sampled: (appended && (checkpoint?.cursor.offset ?? 0) > FINGERPRINT_BYTES) || undefined,
      rebuilding: undefined,
    };
    const packed = { newCopy: !this.earlier, blocks: this.blocks, reading, progress, edits, usage, appended };
    if (!progress.rebuilt || !this.earlier) return packed;
    const rewound = [...progress.rebuilt.abandoned, ...reading.abandoned.map((turn) => storedTurn(progress, turn))];
    const abandoned = rewound.sort((a, b) => a - b);
    return { ...packed, appended: true, reading: { ...filledFrom(this.earlier, reading), abandoned } };
  }

  private addSideFile(source: Source, path: string): void {
    const name = relative(dirname(source.path), path);
    const { sideFiles } = this.progress;
    if ((statOf(path)?.size ?? 0) <= (sideFiles[name] ?? 0)) return;
    for (const { text, offset } of readTextPieces(path, sideFiles[name] ?? 0)) {
      if (text) this.store({ role: "output", text, time: 0, turn: 0 });
      sideFiles[name] = offset;
    }
  }

  private store(raw: Message): void {
    const message = { ...sanitizeMessage(raw), seq: this.progress.stored++ };
    this.edits.add(message);
    const lane = laneOf(message);
    let block = this.open[lane] ?? this.reopenTails(lane, message);
    if (block.chars + message.text.length > BLOCK_CHARS) {
      this.close(lane);
      block = { messages: [], chars: 0, tails: [] };
    }
    block.messages.push(message);
    block.chars += message.text.length + 1;
    this.open[lane] = block;
  }

  /** Filling up the last block keeps a session that grows a turn at a time as compact as one read at once. */
  private reopenTails(lane: Lane, next: Message): OpenBlock {
    const open: OpenBlock = { messages: [], chars: 0, tails: [] };
    for (const { id, data } of this.earlier?.tails[lane]?.toReversed() ?? []) {
      const messages = decodeBlock(data);
      const chars = joinTexts(messages).length;
      if (open.chars + chars + 1 + next.text.length > BLOCK_CHARS) break;
      open.tails.unshift({ id, messages, chars });
      open.chars += chars + 1;
    }
    return open;
  }

  private close(lane: Lane): void {
    const { messages: added = [], tails = [] } = this.open[lane] ?? {};
    if (added.length === 0) return;
    const messages = [...tails.flatMap((tail) => tail.messages), ...added];
    const replaces = tails.map(({ id }) => id);
    const texts = joinTexts(messages);
    this.blocks.push({ lane, data: encodeBlock(messages, texts), indexing: indexingOf(messages, texts), replaces });
    if (!this.onBatch || this.blocks.length < BATCH_BLOCKS) return;
    this.onBatch({ newCopy: !this.earlier, blocks: this.blocks });
    this.blocks = [];
  }
}

/** A rebuilt transcript lacks some facts, and so does an original that is read away from its store's shared files. */
function filledFrom({ overview: known }: Earlier, reading: Reading): Reading {
  const { cwd, branch, title } = reading.overview;
  const topic = title === known.title && !reading.overview.topic?.clue ? known.topic : reading.overview.topic;
  // The model is not filled in, because a resume has to name one where the transcript does not.
  return {
    ...reading,
    overview: { ...reading.overview, topic, cwd: cwd || known.cwd, branch: branch ?? known.branch },
  };
}

export function hashOn(hash: number, { text, turn, role }: Message): number {
  return Bun.hash.crc32(text, (hash + turn * 31 + role.length) >>> 0);
}

async function packAppended(source: Source, earlier: Earlier): Promise<Packed | undefined> {
  if (source.size - (earlier.progress.checkpoint?.cursor.offset ?? 0) > MAX_APPEND_BYTES) return undefined;
  const packer = new Packer(earlier);
  const reading = await readAppended(source, earlier.progress.checkpoint, packer.add, packer.usage.add);
  return reading && packer.finish(source, reading, true);
}

/** For a store that cannot be read from an offset: reads it all, and packs what follows the messages already held. */
async function packContinued(source: Source, earlier: Earlier, onBatch: OnBatch): Promise<Packed | undefined> {
  const packer = new Packer(earlier, onBatch);
  let held = earlier.progress.count;
  let hash = 0;
  const onMessage = (message: Message): void => {
    if (held === 0) return void packer.add(message);
    hash = hashOn(hash, message);
    if (--held === 0 && hash !== earlier.progress.hash) throw new Diverged();
  };
  const reading = await readUnlessDiverged(source, onMessage, packer);
  return reading && held === 0 ? packer.finish(source, reading) : undefined;
}

function readUnlessDiverged(source: Source, onMessage: Packer["add"], packer: Packer): Promise<Reading | undefined> {
  return readWhole(source, onMessage, packer.usage.add).catch((error: unknown) => {
    if (error instanceof Diverged) return undefined;
    throw error;
  });
}

/** For a rebuilt transcript, whose messages are not the copy's own: packs those that are later than `until`. */
async function packLater(
  source: Source,
  earlier: Earlier,
  until: number,
  onBatch: OnBatch,
): Promise<Packed | undefined> {
  const packer = new Packer(earlier, onBatch);
  const { progress } = packer;
  const { rebuilding } = progress;
  Object.assign(progress, { count: 0, hash: 0 });
  let isNew = false;
  const onMessage = (message: Message): void => {
    isNew ||= message.time > until;
    // A transcript that cw writes has no tool calls, and opens with a message of the old session's.
    if (isNew ? progress.count === 0 : rebuilding && message.role === "call") throw new Diverged();
    if (isNew) return void packer.add(message);
    if (rebuilding)
      progress.rebuilt = { live: rebuilding.live, abandoned: rebuilding.abandoned, written: message.turn };
    packer.pass(message);
  };
  const reading = await readUnlessDiverged(source, onMessage, packer);
  return reading && progress.count > 0 ? packer.finish(source, reading) : undefined;
}

/** Tells whether a session still opens with the records that the archive's copy was read from. */
function hasSameRecords(source: Source, { progress, source: before }: Earlier): boolean {
  if (progress.checkpoint) return opensWith(source.path, progress.checkpoint.cursor);
  return source.size === before.size && source.mtime === before.mtime;
}

/** Packs what follows the copy's messages. There is no result if the session has to be read afresh. */
async function packOnto(
  { source, isOriginal }: PackJob,
  earlier: Earlier,
  onBatch: OnBatch,
): Promise<Packed | undefined> {
  const { rebuilding, rebuilt, reader = 1 } = earlier.progress;
  const afterRebuild = rebuilding && (await packLater(source, earlier, rebuilding.until, onBatch));
  if (afterRebuild) return afterRebuild;
  const isSameReader = reader === readerVersion(source.tool);
  // A rebuilt transcript has less than its copy, so no reader can make a better one from it.
  if (!rebuilt && (isOriginal || !isSameReader)) return undefined;
  const added = (await packAppended(source, earlier)) ?? (await packContinued(source, earlier, onBatch));
  if (added || !rebuilt || !(isOriginal || (!isSameReader && hasSameRecords(source, earlier)))) return added;
  return packLater(
    source,
    { ...earlier, progress: { ...earlier.progress, rebuilding: undefined } },
    earlier.overview.updated,
    onBatch,
  );
}

/** Packs as little as will bring the archive up to date. Batches come first, and the result has the last blocks. */
export async function packSession(job: PackJob, onBatch: OnBatch): Promise<Packed> {
  const { source, earlier, isOriginal } = job;
  const added = earlier && (await packOnto(job, earlier, onBatch));
  if (added) return added;
  const isNewReader = (earlier?.progress.reader ?? 1) !== readerVersion(source.tool);
  const isReread = earlier && (isOriginal || (isNewReader && hasSameRecords(source, earlier)));
  const packer = new Packer(undefined, onBatch);
  const reading = await readWhole(source, packer.add, packer.usage.add);
  if (isReread && earlier.toolBlocks) packer.carrySideFiles(earlier);
  return { ...packer.finish(source, isReread ? filledFrom(earlier, reading) : reading), isReread };
}
