import { Database } from "bun:sqlite";
import { errorCode } from "../../platform/errors";
import type { Host } from "../../platform/host";
import { debug } from "../../platform/log";
import { cachePath } from "../../platform/own-files";
import { copyInMemory, corruptionError, dataVersion, openCacheDatabase, schemaVersion } from "../../platform/sqlite";
import type { Archive } from "../archive/archive";
import { decodeBlock, joinTexts, type StoredMessage } from "../archive/blocks";
import type { BlockWords } from "./block-words";
import { wordsOfBlock } from "./block-words";
import { RUN_TABLES, RunIndex } from "./run-index";
import { type Signature, signaturesOf } from "./signature";
import { SIGNATURE_TABLES, SignatureIndex, type Slot } from "./signature-index";
import { TITLE_TABLE, TitleIndex } from "./title-index";
import { WORD_TABLES, WordIndex } from "./word-index";

/** Raise it with any change to signatures, to words or to the tables. */
const INDEX_VERSION = 15;
const SCHEMA = `
  CREATE TABLE state (archive TEXT, last_block INTEGER);
  INSERT INTO state VALUES ('', 0);
  ${SIGNATURE_TABLES};
  ${RUN_TABLES};
  ${WORD_TABLES};
  ${TITLE_TABLE}`;
/** A rebuild commits this many blocks at a time. */
const REBUILD_BLOCKS = 1000;

/** All that the index takes from a block. Making it needs no database, so a worker can. */
export interface BlockIndexing {
  signatures: Signature[];
  words: BlockWords;
}

/** The new titles of copies. A copy that is no longer current has none. */
export type Titles = Map<number, string | undefined>;

export type IndexedBlock = Slot & BlockIndexing;

export function indexingOf(messages: StoredMessage[], texts: string): BlockIndexing {
  return { signatures: signaturesOf(texts), words: wordsOfBlock(messages) };
}

export function indexPath(host: Host): string {
  return cachePath(host, "index.db");
}

function indexInMemory(host: Host): Database {
  try {
    const copy = copyInMemory(indexPath(host));
    if (schemaVersion(copy) === INDEX_VERSION) return copy;
    copy.close();
  } catch (error) {
    debug("index not copied", { code: errorCode(error) });
  }
  const empty = new Database(":memory:", { strict: true });
  empty.run(SCHEMA);
  return empty;
}

/**
 * Says where a query may be in the archive. It is a function of the archive alone: blocks never change and their ids only
 * grow, so it catches up, after a crash or from nothing, by reading the blocks past the last one that it has seen.
 * Its writers hold the catalog's lock.
 */
export class SearchIndex {
  readonly signatures: SignatureIndex;
  readonly runs: RunIndex;
  readonly words: WordIndex;
  readonly titles: TitleIndex;
  private readonly db: Database;

  constructor(host: Host, inMemory = false) {
    this.db = inMemory ? indexInMemory(host) : openCacheDatabase(indexPath(host), INDEX_VERSION, SCHEMA);
    this.signatures = new SignatureIndex(this.db);
    this.runs = new RunIndex(this.db);
    this.words = new WordIndex(this.db);
    this.titles = new TitleIndex(this.db);
  }

  /** Runs reads that must agree with one another. */
  snapshot<Result>(read: () => Result): Result {
    return this.db.transaction(read)();
  }

  /** It differs after any write to the index, by this cw or another. */
  get revision(): string {
    return `${dataVersion(this.db)} ${this.db.query("SELECT total_changes()").values()}`;
  }

  /** The last block that it has seen of an archive, which is none if it was made for another. */
  signedTo(archive: Archive): number {
    const [madeFor, signedTo] = this.db.query("SELECT archive, last_block FROM state").values()[0] ?? [];
    if (typeof signedTo !== "number") throw corruptionError("the search index");
    const { token, lastBlock } = archive.state();
    return madeFor === token && signedTo <= lastBlock ? signedTo : -1;
  }

  isAbreastOf(archive: Archive): boolean {
    return this.signedTo(archive) === archive.state().lastBlock;
  }

  /** How many sessions have blocks that it lacks. */
  unread(archive: Archive): number {
    return new Set(archive.blocksAfter(this.signedTo(archive)).map(({ copy }) => copy)).size;
  }

  /** Reads the blocks that it lacks, until it is abreast of the archive or must stop. */
  async catchUp(
    archive: Archive,
    onProgress?: (done: number, total: number) => void,
    mustStop?: () => boolean,
  ): Promise<void> {
    const { token, lastBlock } = archive.state();
    if (this.signedTo(archive) < 0 || this.signatures.isHalfDead) this.clear(token);
    const signedTo = this.signedTo(archive);
    if (signedTo === lastBlock) return;
    this.db.transaction(() => this.titles.setAll(archive.titles()))();
    // Blocks that were replaced while the index was behind would count their words twice.
    const [current, { copyOf }] = [archive.blocksAfter(0), this.words.census()];
    const ids = new Set(current.map(({ block }) => block));
    let removed = [...copyOf.keys().filter((block) => copyOf[block] !== 0 && !ids.has(block))];
    const missing = current.filter(({ block }) => block > signedTo);
    for (let done = 0; done === 0 || done < missing.length; done += REBUILD_BLOCKS) {
      const added = missing.slice(done, done + REBUILD_BLOCKS).map((slot) => {
        const messages = decodeBlock(archive.blockData(slot.block) as Uint8Array);
        return { ...slot, ...indexingOf(messages, joinTexts(messages)) };
      });
      const isLast = done + REBUILD_BLOCKS >= missing.length;
      this.update(added, removed, isLast ? lastBlock : (added.at(-1)?.block as number));
      removed = [];
      if (isLast) break;
      onProgress?.(done + added.length, missing.length);
      // A timer can ask it to stop only while this waits.
      await Bun.sleep(0);
      if (mustStop?.()) return;
    }
    if (missing.length > REBUILD_BLOCKS) onProgress?.(1, 1);
  }

  /** Records what an archive transaction did, once it is committed. */
  update(added: IndexedBlock[], removedBlocks: number[], lastBlock: number, titles: Titles = new Map()): void {
    this.db.transaction(() => {
      const slots = added.flatMap(({ block, copy, lane, signatures }) =>
        signatures.map((signature) => ({ block, copy, lane, ...signature })),
      );
      this.signatures.update(slots, removedBlocks);
      this.runs.add(slots);
      this.words.update(added, removedBlocks);
      this.titles.set(titles);
      this.db.run("UPDATE state SET last_block = ?", [lastBlock]);
    })();
  }

  /**
   * Wipes all trace of the copies that have been removed or replaced: their words, and the fragments that could be tested
   * for. Nothing says any longer whose a copy was once it has been replaced, so they all go.
   */
  eraseGone(archive: Archive): void {
    const latest = archive.latestCopies();
    const isGone = (copy: number): boolean => copy !== 0 && !latest.has(copy);
    this.db.transaction(() => {
      this.signatures.erase(isGone);
      this.runs.erase(isGone);
      this.words.erase(isGone);
      this.titles.erase(isGone);
    })();
    this.db.run("PRAGMA wal_checkpoint(TRUNCATE)");
  }

  close(): void {
    this.db.close();
  }

  private clear(token: string): void {
    const tables = this.db.query("SELECT name FROM sqlite_schema WHERE type = 'table'").values().flat();
    this.db.transaction(() => {
      for (const table of tables) this.db.run(`DELETE FROM ${table}`);
      this.db.run("INSERT INTO dead_slots VALUES (0)");
      this.db.run("INSERT INTO state VALUES (?, 0)", [token]);
    })();
  }
}
