// This times the commands that people run all day, each as a whole process with the page cache warm.
import { Database } from "bun:sqlite";
import { appendFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Corpus } from "./corpus";
import { type Env, timeCommand, timeOnce } from "./timing";

export interface Figure {
  name: string;
  value: number;
  unit: "ms" | "MB" | "%";
  /** The target is in the unit of the value. */
  target?: number;
}

/**
 * These queries were chosen before any tuning, and are never changed to suit it. Text folders differ, so their hit
 * counts do too.
 */
const COMMON = ["function", "the", "握手"];
const PHRASES = ["permission denied", "not supported", "invalid argument"];
const LOOSE_WORDS = ["cache eviction policy", "why does the socket hang"];
const SHORT_AND_RARE = ["nfc", "grpc", "vite"];

/** Appends a turn that carries on from the last record, in either format. */
function appendTurn({ path }: Corpus["largest"]): void {
  const timestamp = new Date().toISOString();
  const record = path.includes(".codex")
    ? { timestamp, type: "event_msg", payload: { type: "user_message", message: "one more turn" } }
    : { timestamp, type: "user", uuid: crypto.randomUUID(), message: { role: "user", content: "one more turn" } };
  appendFileSync(path, `${JSON.stringify(record)}\n`);
}

function bytesOfOriginals(archive: string): number {
  using db = new Database(archive);
  return db.query("SELECT total(length(data)) FROM pieces").values()[0]?.[0] as number;
}

/** `scan` is ripgrep's time over the stores, which every target is a share of. It leaves the home indexed. */
export function timeCore(binary: string, env: Env, corpus: Corpus, scan: number): Figure[] {
  const [cache, data] = [join(env.HOME as string, ".cache/crossweave"), join(env.HOME as string, ".local/share/cw")];
  const clear = (): void => {
    for (const folder of [cache, data]) rmSync(folder, { recursive: true, force: true });
  };
  const time = (
    name: string,
    args: string[],
    target?: number,
    options?: Parameters<typeof timeCommand>[2],
  ): Figure => ({
    name,
    value: timeCommand([binary, ...args], env, options),
    unit: "ms",
    target,
  });
  const searches = (kind: string, queries: string[], target: number): Figure[] =>
    queries.map((query) => time(`cw search, ${kind}: \`${query}\``, ["search", query], target));

  const cold = time("cw, no cache", [], scan / 2, { prepare: clear });
  clear();
  const index = timeOnce([binary, "index"], env);
  const keeping = timeOnce([binary, "index", "--wait"], env);
  const originals = bytesOfOriginals(join(data, "archive.db"));
  const stored = statSync(join(cache, "index.db")).size + statSync(join(data, "archive.db")).size - originals;
  return [
    time("cw --version", ["--version"], 12),
    time("cw", [], scan / 7),
    cold,
    { name: "cw index, from nothing", value: index.ms, unit: "ms", target: scan * 80 },
    { name: "cw index, peak memory", value: index.maxRss / 1e6, unit: "MB", target: 500 },
    { name: "archive and index, of the stores' size", value: (100 * stored) / corpus.bytes, unit: "%", target: 20 },
    { name: "cw index --wait, after that", value: keeping.ms, unit: "ms" },
    { name: "originals, of the stores' size", value: (100 * originals) / corpus.bytes, unit: "%", target: 25 },
    time("cw search, rare word", ["search", corpus.rareWord], scan / 5),
    time("cw search, rare substring", ["search", corpus.rareSubstring], scan / 5),
    ...searches("short word", SHORT_AND_RARE, scan / 5),
    ...searches("common", COMMON, scan / 3),
    ...searches("phrase", PHRASES, scan / 3),
    ...searches("loose words", LOOSE_WORDS, scan / 3),
    time("cw stats", ["stats"], scan / 3),
    time("cw show, the largest session", ["show", corpus.largest.id], undefined, { runs: 3 }),
    time("handoff of the largest session", [corpus.largest.id, "kimi", "--cwd", "."], 1000, { runs: 3 }),
    time("cw search, after a turn is added to the largest session", ["search", corpus.rareWord], scan / 3, {
      prepare: () => appendTurn(corpus.largest),
    }),
  ];
}
