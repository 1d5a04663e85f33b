// This times the commands that people run all day, each as a whole process with the page cache warm.
import { Database } from "bun:sqlite";
import { appendFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { bareHost } from "../src/platform/host";
import { tryLock } from "../src/platform/lock";
import { cachePath } from "../src/platform/own-files";
import type { Corpus } from "./corpus";
import { type Env, timeInTurn, timeOnce } from "./timing";

export interface Figure {
  name: string;
  /** The first value is this build's, and the second the baseline's. */
  values: number[];
  unit: "ms" | "MB" | "%";
  /** The target is a share of the baseline's value. */
  target?: number;
}

/**
 * These queries were chosen before any tuning, and are never changed to suit it. Text folders differ, so their hit
 * counts do too.
 */
const COMMON = ["function", "the", "握手"];
const PHRASES = ["permission denied", "not supported", "invalid argument"];
const LOOSE_WORDS = ["cache eviction policy", "why does the socket hang"];
const QUESTIONS = [
  "why did the server close the connection before the whole response was sent",
  "where did we change the parser to accept comments in the config file",
];
const SHORT_AND_RARE = ["nfc", "grpc", "vite"];

/** Appends a turn that carries on from the last record, in either format. */
function appendTurn({ path }: Corpus["largest"]): void {
  const timestamp = new Date().toISOString();
  const record = path.includes(".codex")
    ? { timestamp, type: "event_msg", payload: { type: "user_message", message: "one more turn" } }
    : { timestamp, type: "user", uuid: crypto.randomUUID(), message: { role: "user", content: "one more turn" } };
  appendFileSync(path, `${JSON.stringify(record)}\n`);
}

/** Gives 0 for a version that keeps none. */
function bytesOfOriginals(archive: string): number {
  using db = new Database(archive);
  if (!db.query("SELECT 1 FROM sqlite_schema WHERE name = 'pieces'").get()) return 0;
  return db.query("SELECT total(length(data)) FROM pieces").values()[0]?.[0] as number;
}

/** A baseline keeps its archive and index apart, since each version would migrate or refuse the other's. */
export function withOwnFolders(env: Env): Env {
  const home = env.HOME as string;
  return { ...env, XDG_CACHE_HOME: join(home, "baseline/.cache"), XDG_DATA_HOME: join(home, "baseline/.local/share") };
}

function ownFolders({ HOME = "", XDG_CACHE_HOME, XDG_DATA_HOME }: Env): [cache: string, data: string] {
  return [
    join(XDG_CACHE_HOME ?? join(HOME, ".cache"), "crossweave"),
    join(XDG_DATA_HOME ?? join(HOME, ".local/share"), "cw"),
  ];
}

/** Gives the time until a search on a terminal has drawn a hit. */
async function timeFirstHit(binary: string, env: Env, word: string): Promise<number> {
  // With both of its locks taken, the background process ends at once, and is not timed along with what follows.
  using _running = tryLock(cachePath(bareHost(env), "upkeep.lock"));
  using _next = tryLock(cachePath(bareHost(env), "upkeep-next.lock"));
  const [started, drawn] = [performance.now(), Promise.withResolvers<number>()];
  const child = Bun.spawn([binary, "search", word], {
    env: { ...env, CW_BACKGROUND: "on" },
    cwd: env.HOME,
    terminal: {
      data: (_, bytes) =>
        /claude|codex/.test(Buffer.from(bytes).toString()) && drawn.resolve(performance.now() - started),
      exit: () => drawn.resolve(Number.NaN),
    },
  });
  await child.exited;
  await Bun.sleep(500);
  child.terminal?.close();
  return drawn.promise;
}

/** Times a binary, in turn with an earlier one if that is given. It leaves the home indexed. */
export async function timeCore(binary: string, env: Env, corpus: Corpus, baseline?: string): Promise<Figure[]> {
  const contenders: [string, Env][] = [[binary, env]];
  if (baseline) contenders.push([baseline, withOwnFolders(env)]);
  const clear = (): void => {
    for (const folder of contenders.flatMap(([, own]) => ownFolders(own)))
      rmSync(folder, { recursive: true, force: true });
  };
  const time = (name: string, args: string[], target?: number, options?: Parameters<typeof timeInTurn>[1]): Figure => ({
    name,
    values: timeInTurn(
      contenders.map(([program, own]) => [[program, ...args], own]),
      options,
    ),
    unit: "ms",
    target,
  });
  const searches = (kind: string, queries: string[], target?: number): Figure[] =>
    queries.map((query) => time(`cw search, ${kind}: \`${query}\``, ["search", query], target));
  const share = (bytes: number): number => (100 * bytes) / corpus.bytes;

  const cold = time("cw, no cache", [], undefined, { prepare: clear });
  clear();
  const firstHit = await timeFirstHit(binary, env, "not supported");
  clear();
  const indexing = contenders.map(([program, own]) => timeOnce([program, "index"], own));
  const stored = contenders.map(([, own]) => {
    const [cache, data] = ownFolders(own);
    const archive = join(data, "archive.db");
    // On a small history, the first index has kept the originals too, and they have a row of their own.
    return statSync(join(cache, "index.db")).size + statSync(archive).size - bytesOfOriginals(archive);
  });
  const keeping = timeOnce([binary, "index", "--wait"], env);
  const originals = bytesOfOriginals(join(ownFolders(env)[1], "archive.db"));
  return [
    time("cw --version", ["--version"], 1),
    time("cw", [], 0.7),
    cold,
    { name: "first hits on a terminal, nothing indexed", values: [firstHit], unit: "ms" },
    { name: "cw index, from nothing", values: indexing.map(({ ms }) => ms), unit: "ms", target: 1.1 },
    { name: "cw index, peak memory", values: indexing.map(({ maxRss }) => maxRss / 1e6), unit: "MB" },
    { name: "archive and index, of the stores' size", values: stored.map(share), unit: "%" },
    { name: "cw index --wait, after that", values: [keeping.ms], unit: "ms" },
    { name: "originals, of the stores' size", values: [share(originals)], unit: "%" },
    time("cw search, rare word", ["search", corpus.rareWord], 0.8),
    time("cw search, rare substring", ["search", corpus.rareSubstring], 0.8),
    ...searches("short word", SHORT_AND_RARE),
    ...searches("common", COMMON),
    ...searches("phrase", PHRASES, 0.7),
    ...searches("loose words", LOOSE_WORDS),
    ...searches("question", QUESTIONS, 0.7),
    time("cw search, two symbols", ["search", "~^"], 0.25, { runs: 3 }),
    time("cw stats", ["stats"], 0.5),
    time("cw doctor", ["doctor"], 0.25, { runs: 3 }),
    time("cw show, the largest session", ["show", corpus.largest.id], undefined, { runs: 3 }),
    time("handoff of the largest session", [corpus.largest.id, "kimi", "--cwd", "."], undefined, { runs: 3 }),
    time("cw search, after a turn is added to the largest session", ["search", corpus.rareWord], undefined, {
      prepare: () => appendTurn(corpus.largest),
    }),
  ];
}
