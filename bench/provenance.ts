// This times trace, blame, search --file and stats on the corpus with many sessions of edits added to it.
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Random } from "../scripts/made-up/random";
import { MadeUpSession, type Step } from "../scripts/made-up/session";
import { bareHost } from "../src/platform/host";
import { type Env, type Timings, timeCommand, timeOnce } from "./timing";

const SESSIONS = 1500;
const EDITS_PER_SESSION = 40;
const FILES = 800;
/** Every session edits the first, and one in a hundred the second. */
const [HOT_FILE, USUAL_FILE] = ["src/hot.ts", "src/usual.ts"];

/** Makes a home with the corpus's stores, and a copy of its archive and index that can be added to. */
function borrowCorpus(corpusEnv: Env, home: string): Env {
  const env = { ...corpusEnv, HOME: home, XDG_CACHE_HOME: join(home, "cache"), XDG_DATA_HOME: join(home, "data") };
  const [from, to] = [bareHost(corpusEnv), bareHost(env)];
  for (const store of [".claude", ".codex"]) symlinkSync(join(from.home, store), join(home, store), "junction");
  for (const folder of ["cacheDir", "dataDir"] as const)
    if (existsSync(from[folder])) cpSync(from[folder], to[folder], { recursive: true });
  return env;
}

function writeEdits(home: string, repository: string, env: Env): void {
  const random = new Random(9);
  const lines = (): string =>
    Array.from({ length: 3 }, () => `const value${random.below(1e9)} = compute(${random.below(1e9)});\n`).join("");
  const texts: Record<string, string> = { [HOT_FILE]: "", [USUAL_FILE]: "" };
  for (let at = 0; at < SESSIONS; at++) {
    const files = Array.from({ length: EDITS_PER_SESSION }, () => `src/part-${random.below(FILES)}.ts`);
    const steps = [HOT_FILE, ...(at % 100 === 0 ? [USUAL_FILE] : []), ...files].map((edit): Step => {
      const to = lines();
      if (edit in texts) texts[edit] += to;
      return { edit, from: lines(), to };
    });
    new MadeUpSession(home, "pi", { cwd: repository, random, steps: [{ user: "Rework the cache." }, ...steps] });
  }
  mkdirSync(join(repository, "src"), { recursive: true });
  for (const [file, text] of Object.entries(texts)) writeFileSync(join(repository, file), text);
  const git = ["git", "-C", repository, "-c", "user.name=bench", "-c", "user.email=bench@example.com"];
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Start"]]) timeOnce([...git, ...args], env);
}

/** The home in `corpusEnv` is left as it is. */
export function timeProvenance(binary: string, corpusEnv: Env): Timings {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "cw-bench-")));
  try {
    const env = borrowCorpus(corpusEnv, home);
    const time = (...args: string[]): number => timeCommand([binary, ...args], env);
    const index = (): unknown => timeOnce([binary, "index"], env);
    index();
    const stats = time("stats");
    writeEdits(home, join(home, "app"), env);
    index();
    const [hot, usual] = [join("app", HOT_FILE), join("app", USUAL_FILE)];
    return {
      "cw stats, with tokens": stats,
      "cw trace, a file that 15 sessions edited": time("trace", usual),
      "cw trace, a file that 1,500 sessions edited": time("trace", hot),
      "cw trace, a folder with 60,000 edits": time("trace", join("app", "src")),
      "cw search --file": time("search", "compute", "--file", hot),
      "cw blame, 45 lines by 15 sessions": time("blame", usual),
      "cw blame, 4,500 lines by 1,500 sessions": time("blame", hot),
    };
  } finally {
    rmSync(home, { recursive: true });
  }
}
