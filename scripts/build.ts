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

/** What the program is compiled to, and how such a build notes and takes the order in which its code runs. */
interface CodeForm {
  flags: string[];
  recordingFlags: string[];
  orderVariable: string;
  orderFlag: string;
}

// Bytecode and splitting keep start-up near that of an empty binary. Most runs end within milliseconds, before compiling a
// lukewarm function pays, so the JIT waits eight times as long.
const BYTECODE: CodeForm = {
  flags: ["--bytecode", "--format=esm", "--splitting", "--compile-jit-policy=8"],
  recordingFlags: [],
  orderVariable: "BUN_BYTECODE_ORDER_OUT",
  orderFlag: "--bytecode-order",
};

// Types are only hints to this compiler. An installed package lacks their declarations, so this tsconfig has no checks.
const MACHINE_CODE: CodeForm = {
  flags: ["--aot", "--no-compile-function-source", "--tsconfig-override=scripts/package/tsconfig.json"],
  recordingFlags: ["--aot-record-order"],
  orderVariable: "BUN_AOT_ORDER_OUT",
  orderFlag: "--aot-order",
};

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
 * Has a first build list and search a sample session in an empty home, and gives the flag that names the code which ran.
 * A build that lays that code out side by side touches fewer pages, and so starts about a millisecond sooner.
 */
function recordOrder(home: string, form: CodeForm, stamped: string[]): string[] {
  const [binary, store] = [join(home, basename(BINARY)), join(home, ".claude/projects/work")];
  compile(binary, [...form.flags, ...form.recordingFlags, ...stamped]);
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
  const orders = [[], ["search", "lock tests"]].map((args, at) => {
    const order = join(home, `order-${at}`);
    // The first run reads the session, which most runs need not do.
    run([binary, ...args], { cwd: home, env });
    run([binary, ...args], { cwd: home, env: { ...env, [form.orderVariable]: order } });
    return order;
  });
  // Bun's Windows binary fails to write these files, at least under Wine.
  return orders.filter(existsSync).map((order) => `${form.orderFlag}=${order}`);
}

export function currentCommit(): string | undefined {
  const git = existsSync(join(ROOT, ".git")) && Bun.which("git");
  if (!git) return undefined;
  return Bun.spawnSync([git, "rev-parse", "--short=10", "HEAD"], { cwd: ROOT }).stdout.toString().trim() || undefined;
}

interface BuildOptions {
  /** This is the Bun executable of `stamp.target`, needed when that is another platform. */
  runtime?: string;
  /** The code is left in the order of its source, which halves the time that the build takes. */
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
  const form = !runtime && MACHINE_CODE_TARGETS.includes(info.target) ? MACHINE_CODE : BYTECODE;
  // The scratch folder is beside the output, since programs may not be allowed to run in the system's.
  const scratch = mkdtempSync(resolve(dirname(outfile), ".order-"));
  try {
    const layout = quick ? [] : recordOrder(scratch, form, stamped);
    compile(outfile, [...form.flags, ...stamped, ...cross, ...layout], info.target);
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

if (import.meta.main) {
  const [outfile = BINARY] = process.argv.slice(2);
  build(outfile);
  console.log(outfile);
}
