import { existsSync } from "node:fs";
import { join } from "node:path";
import { version } from "../package.json";
import { type BuildInfo, isPackage } from "../src/features/upkeep/install/build-info";
import { runtimeTarget } from "../src/features/upkeep/install/targets";
import { readJson } from "../src/platform/files";

export const ROOT = join(import.meta.dir, "..");
export const BINARY = join(ROOT, "dist", process.platform === "win32" ? "cw.exe" : "cw");

// Bytecode and splitting keep start-up near that of an empty binary. Without the two autoload flags
// the binary would read .env and run bunfig.toml's preload script from whatever folder it is started in.
// --trim, which halves the download, is experimental, so every build has it and the tests run on what ships.
// Most runs end within milliseconds, before compiling a lukewarm function pays, so the JIT waits eight times as long.
const FLAGS = [
  "--compile",
  "--minify",
  "--bytecode",
  "--format=esm",
  "--splitting",
  "--trim",
  "--compile-jit-policy=8",
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
];

function run(...argv: string[]): void {
  const { success, stderr } = Bun.spawnSync(argv, { cwd: ROOT });
  if (!success) throw new Error(`the build failed:\n${stderr}`);
}

export function currentCommit(): string | undefined {
  const git = existsSync(join(ROOT, ".git")) && Bun.which("git");
  if (!git) return undefined;
  return Bun.spawnSync([git, "rev-parse", "--short=10", "HEAD"], { cwd: ROOT }).stdout.toString().trim() || undefined;
}

/** `runtime` is the Bun executable of `stamp.target`, needed when that is another platform. */
export function build(outfile: string = BINARY, stamp: Partial<BuildInfo> = {}, runtime?: string): void {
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
  const flags = [...FLAGS, ...cross, "--define", `CW_BUILD=${JSON.stringify(info)}`];
  run(process.execPath, "build", ...flags, "src/main.ts", "--outfile", outfile);
  // Bun leaves an x64 binary with the signature of the runtime that it was made from, which macOS may refuse.
  if (process.platform === "darwin" && info.target?.startsWith("darwin")) {
    run("/usr/bin/codesign", "--force", "--sign", "-", outfile);
  }
}

if (import.meta.main) {
  const [outfile = BINARY] = process.argv.slice(2);
  build(outfile);
  console.log(outfile);
}
