// Turns a session into archive blocks and their signatures. It touches no database, so it can run in a worker.
import { dirname, relative } from "node:path";
import { type Reading, readAppended, readWhole } from "../../agents/read";
import { requireAgent } from "../../agents/registry";
import { statOf } from "../../platform/files";
import { readTextPieces } from "../../platform/records";
import type { Message, Source } from "../../session/model";
import { sanitizeMessage } from "../../session/transcript";
import type { Progress } from "../archive/archive";
import { BLOCK_CHARS, Block, encodeBlock, joinTexts, type Lane, laneOf, type StoredMessage } from "../archive/blocks";
import type { EditBatch } from "../archive/edits";
import { type UsageBatch, UsageLog } from "../archive/usage";
import { signaturesOf } from "../search/signature";
import { EditLog } from "./edit-log";

export interface PackJob {
  source: Source;
  /** The archive's current copy, with the last block of each lane, which new messages may be added to. */
  earlier?: { progress: Progress; tails: ({ id: number; data: Uint8Array } | undefined)[] };
}

export interface PackedBlock {
  lane: Lane;
  data: Uint8Array;
  signatures: Int32Array[];
  /** The earlier tail block whose messages this one opens with. */
  replaces?: number;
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
  /** Only the transcript's new bytes were read, so `usage` is not all of it. */
  appended: boolean;
}

/** A large session's blocks are handed over this many at a time, so that memory does not follow its size. */
const BATCH_BLOCKS = 256;
/** Appended messages are held until the read is known to be good, which is worth it only for so many bytes. */
const MAX_APPEND_BYTES = 32 << 20;

class Diverged extends Error {}

interface OpenBlock {
  messages: StoredMessage[];
  chars: number;
  replaces?: number;
}

class Packer {
  readonly progress: Progress;
  readonly usage = new UsageLog();
  private readonly open: (OpenBlock | undefined)[] = [];
  private blocks: PackedBlock[] = [];
  private readonly edits: EditLog;

  constructor(
    private readonly earlier: PackJob["earlier"],
    private readonly onBatch?: (batch: PackedBatch) => void,
  ) {
    this.progress = structuredClone(
      earlier?.progress ?? { count: 0, hash: 0, stored: 0, sideFiles: {}, checkpoint: null },
    );
    this.edits = new EditLog(this.progress.openEdits);
  }

  add = (message: Message): void => {
    this.progress.count++;
    this.progress.hash = hashOn(this.progress.hash, message);
    this.store(message);
  };

  finish(source: Source, reading: Reading, appended = false): Packed {
    for (const path of requireAgent(source.tool).sideFiles?.(source) ?? []) this.addSideFile(source, path);
    for (const lane of [0, 1] as const) this.close(lane);
    const [edits, usage] = [this.edits.finish(reading.overview.cwd), this.usage.finish()];
    const progress = { ...this.progress, openEdits: this.edits.open, checkpoint: reading.checkpoint };
    return { newCopy: !this.earlier, blocks: this.blocks, reading, progress, edits, usage, appended };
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
    let block = this.open[lane] ?? this.reopenTail(lane, message);
    if (block.chars + message.text.length > BLOCK_CHARS) {
      this.close(lane);
      block = { messages: [], chars: 0 };
    }
    block.messages.push(message);
    block.chars += message.text.length + 1;
    this.open[lane] = block;
  }

  /** Filling up the last block keeps a session that grows a turn at a time as compact as one read at once. */
  private reopenTail(lane: Lane, next: Message): OpenBlock {
    const tail = this.earlier?.tails[lane];
    const block = tail && new Block(tail.data);
    if (!block || block.texts.length + 1 + next.text.length > BLOCK_CHARS) return { messages: [], chars: 0 };
    return { messages: block.messages(), chars: block.texts.length + 1, replaces: tail.id };
  }

  private close(lane: Lane): void {
    const { messages = [], replaces } = this.open[lane] ?? {};
    if (messages.length === 0) return;
    const texts = joinTexts(messages);
    this.blocks.push({ lane, data: encodeBlock(messages, texts), signatures: signaturesOf(texts), replaces });
    if (!this.onBatch || this.blocks.length < BATCH_BLOCKS) return;
    this.onBatch({ newCopy: !this.earlier, blocks: this.blocks });
    this.blocks = [];
  }
}

function hashOn(hash: number, { text, turn, role }: Message): number {
  return Bun.hash.crc32(text, (hash + turn * 31 + role.length) >>> 0);
}

async function packAppended({ source, earlier }: Required<PackJob>): Promise<Packed | undefined> {
  if (source.size - (earlier.progress.checkpoint?.cursor.offset ?? 0) > MAX_APPEND_BYTES) return undefined;
  const packer = new Packer(earlier);
  const reading = await readAppended(source, earlier.progress.checkpoint, packer.add, packer.usage.add);
  return reading && packer.finish(source, reading, true);
}

/** For a store that cannot be read from an offset: reads it all, and packs what follows the messages already held. */
async function packContinued(
  { source, earlier }: Required<PackJob>,
  onBatch: (batch: PackedBatch) => void,
): Promise<Packed | undefined> {
  const packer = new Packer(earlier, onBatch);
  let held = earlier.progress.count;
  let hash = 0;
  const onMessage = (message: Message): void => {
    if (held === 0) return void packer.add(message);
    hash = hashOn(hash, message);
    if (--held === 0 && hash !== earlier.progress.hash) throw new Diverged();
  };
  try {
    const reading = await readWhole(source, onMessage, packer.usage.add);
    return held === 0 ? packer.finish(source, reading) : undefined;
  } catch (error) {
    if (error instanceof Diverged) return undefined;
    throw error;
  }
}

/** Packs as little as will bring the archive up to date. Batches come first, and the result has the last blocks. */
export async function packSession(
  { source, earlier }: PackJob,
  onBatch: (batch: PackedBatch) => void,
): Promise<Packed> {
  const added =
    earlier && ((await packAppended({ source, earlier })) ?? (await packContinued({ source, earlier }, onBatch)));
  if (added) return added;
  const packer = new Packer(undefined, onBatch);
  return packer.finish(source, await readWhole(source, packer.add, packer.usage.add));
}
