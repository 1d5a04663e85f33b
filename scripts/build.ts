import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { version } from "../package.json";
import { type BuildInfo, isPackage } from "../src/features/upkeep/install/build-info";
import { runtimeTarget, type Target } from "../src/features/upkeep/install/targets";
import { readJson } from "../src/platform/files";
import type { Env } from "../src/platform/host";

export const ROOT = join(import.meta.dir, "..");
export const BINARY = join(ROOT, "dist", process.platform === "win32" ? "cw.exe" : "cw");

// Without the two autoload flags the binary would read .env and run bunfig.toml's preload script from whatever folder it is
// started in. --trim, which halves the download, is experimental, so every build has it and the tests run on what ships.
const FLAGS = ["--compile", "--minify", "--trim", "--no-compile-autoload-dotenv", "--no-compile-autoload-bunfig"];

// Bytecode and splitting keep start-up near that of an empty binary. Most runs end within milliseconds, before compiling a
// lukewarm function pays, so the JIT waits eight times as long.
const BYTECODE = ["--bytecode", "--format=esm", "--splitting", "--compile-jit-policy=8"];

// Types are only hints to this compiler. An installed package lacks their declarations, so this tsconfig has no checks.
const MACHINE_CODE = ["--aot", "--no-compile-function-source", "--tsconfig-override=scripts/package/tsconfig.json"];

/**
 * Machine code makes a short run about a third quicker than bytecode. Its compiler is experimental, and builds only for the
 * platform that it runs on, so a target is added here once the whole suite has passed on it.
 */
const MACHINE_CODE_TARGETS: (Target | undefined)[] = ["linux-x64"];

const SAMPLE_SESSION = ["user", "assistant", "user", "assistant"]
  .map((type) => `${JSON.stringify({ type, cwd: "/work", message: { content: "Run the `lock` tests." } })}\n`)
  .join("");

function run(argv: string[], options: { cwd: string; env?: Env } = { cwd: ROOT }): void {
  const { success, stderr } = Bun.spawnSync(argv, options);
  if (!success) throw new Error(`the build failed:\n${stderr}`);
}

function compile(outfile: string, flags: string[], target = runtimeTarget()): void {
  run([process.execPath, "build", ...FLAGS, ...flags, "src/main.ts", "--outfile", outfile]);
  // Bun leaves an x64 binary with the signature of the runtime that it was made from, which macOS may refuse.
  if (process.platform === "darwin" && target?.startsWith("darwin"))
    run(["/usr/bin/codesign", "--force", "--sign", "-", outfile]);
}

/**
 * Has a first build list a sample session in an empty home, and gives the file in which it noted the code that ran. A
 * build that lays that code out side by side touches fewer pages, and so starts about a millisecond sooner.
 */
function recordOrder(home: string, flags: string[]): string {
  const [binary, order, store] = [
    join(home, basename(BINARY)),
    join(home, "order"),
    join(home, ".claude/projects/work"),
  ];
  compile(binary, flags);
  mkdirSync(store, { recursive: true });
  writeFileSync(join(store, "sample.jsonl"), SAMPLE_SESSION);
  const env = {
    HOME: home,
    USERPROFILE: home,
    SystemRoot: process.env.SystemRoot,
    CW_BACKGROUND: "off",
    CROSSWEAVE_COLOR: "always",
    COLUMNS: "80",
  };
  // The first run reads the session, which most runs need not do.
  run([binary], { cwd: home, env });
  run([binary], { cwd: home, env: { ...env, BUN_BYTECODE_ORDER_OUT: order } });
  return order;
}

export function currentCommit(): string | undefined {
  const git = existsSync(join(ROOT, ".git")) && Bun.which("git");
  if (!git) return undefined;
  return Bun.spawnSync([git, "rev-parse", "--short=10", "HEAD"], { cwd: ROOT }).stdout.toString().trim() || undefined;
}

interface BuildOptions {
  /** This is the Bun executable of `stamp.target`, needed when that is another platform. */
  runtime?: string;
  /** Bytecode is left in the order of its source, which halves the time that the build takes. */
  quick?: boolean;
}

export function build(
  outfile: string = BINARY,
  stamp: Partial<BuildInfo> = {},
  { runtime, quick }: BuildOptions = {},
): void {
  // A released package carries its stamp in this file. One left lying in a clone must not say where updates come from.
  const released = isPackage(ROOT) ? readJson<Partial<BuildInfo>>(join(ROOT, "release.json")) : undefined;
  const info: BuildInfo = {
    version: released?.version ?? version,
    commit: released?.commit ?? currentCommit(),
    releaseUrl: released?.releaseUrl,
    target: runtimeTarget(),
    sourceDir: ROOT,
    ...stamp,
  };
  const cross = runtime ? [`--target=bun-${info.target}`, `--compile-executable-path=${runtime}`] : [];
  const stamped = ["--define", `CW_BUILD=${JSON.stringify(info)}`];
  mkdirSync(dirname(outfile), { recursive: true });
  if (!runtime && MACHINE_CODE_TARGETS.includes(info.target)) {
    compile(outfile, [...MACHINE_CODE, ...stamped]);
    return;
  }
  // The scratch folder is beside the output, since programs may not be allowed to run in the system's.
  const scratch = mkdtempSync(resolve(dirname(outfile), ".order-"));
  try {
    const order = quick ? undefined : recordOrder(scratch, [...BYTECODE, ...stamped]);
    // Bun's Windows binary fails to write that file, at least under Wine.
    const layout = order && existsSync(order) ? [`--bytecode-order=${order}`] : [];
    compile(outfile, [...BYTECODE, ...stamped, ...cross, ...layout], info.target);
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

if (import.meta.main) {
  const [outfile = BINARY] = process.argv.slice(2);
  build(outfile);
  console.log(outfile);
}
