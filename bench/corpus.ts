// This writes a made-up home of Claude Code and Codex sessions. Its text is cut from source and prose files on this
// machine, so that it is as varied as real work. Sizes are log-normal: most sessions are small and a few are huge.
import { cpSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Random } from "../scripts/made-up/random";
import { MadeUpSession, type Step } from "../scripts/made-up/session";

export interface CorpusOptions {
  sessions: number;
  megabytes: number;
  seed: number;
  /** The corpus takes its text from these folders. */
  text: string[];
  /** The stores of this home are copied in beside the made-up sessions. */
  stores?: string;
}

export interface Corpus {
  /** Each is in one session: a word in a prompt, and the middle of a token in tool output. */
  rareWord: string;
  rareSubstring: string;
  largest: { id: string; path: string; bytes: number };
  bytes: number;
}

const CHINESE = "修复 登录 缓存 超时 部署 测试 迁移 配置 日志 权限 握手 固件 升级 接口 数据库".split(" ");

function readPool(folders: string[], pattern: string): string[] {
  const paths = folders.flatMap((cwd) => [...new Bun.Glob(pattern).scanSync({ cwd, absolute: true })].sort());
  const pool = paths
    .filter((path) => statSync(path).size < 300_000)
    .map((path) => readFileSync(path, "utf8"))
    // Minified files are no one's tool output.
    .filter((text) => text.length > 2000 && text.length / text.split("\n").length < 200);
  if (pool.length === 0) throw new Error(`there are no ${pattern} files under ${folders.join(", ")}`);
  return pool;
}

function measure(home: string): Pick<Corpus, "largest" | "bytes"> {
  const paths = [...new Bun.Glob(".{claude,codex}/**/*.jsonl").scanSync({ cwd: home, absolute: true, dot: true })];
  const files = paths.map((path) => ({ id: path.slice(-42, -".jsonl".length), path, bytes: statSync(path).size }));
  return {
    largest: files.reduce((largest, file) => (file.bytes > largest.bytes ? file : largest)),
    bytes: files.reduce((sum, { bytes }) => sum + bytes, 0),
  };
}

function generate(home: string, options: CorpusOptions): Corpus {
  const random = new Random(options.seed);
  const [prose, code] = [readPool(options.text, "**/*.{md,rst}"), readPool(options.text, "**/*.{ts,js,py,h,c}")];
  const cutFrom = (pool: string[], median: number, sigma: number): string => {
    const length = Math.min(60_000, random.logNormal(median, sigma));
    let text = "";
    while (text.length < length) {
      const file = random.pick(pool);
      const start = random.below(file.length);
      text += file.slice(start, start + length - text.length + 1);
    }
    return text.toWellFormed();
  };
  const sentence = (median: number): string => cutFrom(prose, median, 0.8).replace(/[^\p{L}\p{N}.,?']+/gu, " ");
  const turn = (calls: number): Step[] => [
    {
      user: random.chance(0.15)
        ? Array.from({ length: 8 }, () => random.pick(CHINESE)).join("")
        : `Please ${sentence(140)}`,
      image: random.chance(0.01) ? random.bytes(200_000).toString("base64") : undefined,
    },
    ...Array.from({ length: calls }, () => ({ run: `rg -n "${sentence(30)}"`, output: cutFrom(code, 1200, 1.3) })),
    { reply: `Done: ${sentence(600)}` },
  ];

  const projects = Array.from({ length: 60 }, (_, at) => join(home, "projects", `app-${at}`));
  for (const project of projects) mkdirSync(project, { recursive: true });
  const weights = Array.from({ length: options.sessions }, () => random.logNormal(1, 1.6));
  const bytesPerWeight = (options.megabytes * 1e6) / weights.reduce((sum, weight) => sum + weight);
  const token = (): string => random.bytes(5).toString("hex");
  const corpus = { rareWord: `w${token()}`, rareSubstring: `E_${token()}::out` };
  for (const [at, weight] of weights.entries()) {
    const session = new MadeUpSession(home, random.chance(0.55) ? "claude" : "codex", {
      cwd: random.pick(projects),
      start: Date.now() - 86400e3 * (1 + random.next() * 300),
      random,
    });
    let bytes = session.add({ injected: cutFrom(prose, 4000, 0.3) }, ...turn(1));
    if (at === 0)
      session.add({ user: `about ${corpus.rareWord}` }, { run: "make", output: `x${corpus.rareSubstring}y` });
    while (bytes < weight * bytesPerWeight) bytes += session.add(...turn(1 + random.below(14)));
  }
  if (options.stores) cpSync(options.stores, home, { recursive: true, preserveTimestamps: true });
  return { ...corpus, ...measure(home) };
}

/**
 * The corpus is written by a process of its own, because that takes much memory, and a child's peak memory is reported
 * as at least its parent's.
 */
export function writeCorpus(home: string, options: CorpusOptions): Corpus {
  const run = Bun.spawnSync([process.execPath, import.meta.path, home, JSON.stringify(options)], { stderr: "inherit" });
  if (!run.success) throw new Error("the corpus could not be written");
  return JSON.parse(run.stdout.toString());
}

if (import.meta.main) {
  const [home = "", options = ""] = process.argv.slice(2);
  console.log(JSON.stringify(generate(home, JSON.parse(options))));
}
