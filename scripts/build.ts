import { join } from "node:path";

export const ROOT = join(import.meta.dir, "..");
export const BINARY = join(ROOT, "dist", process.platform === "win32" ? "cw.exe" : "cw");

// Bytecode and splitting keep start-up near that of an empty binary. Without the two autoload flags
// the binary would read .env and run bunfig.toml's preload script from whatever folder it is started in.
const FLAGS = [
  "--compile",
  "--minify",
  "--bytecode",
  "--format=esm",
  "--splitting",
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
];

export function build(outfile: string = BINARY): void {
  const run = Bun.spawnSync([process.execPath, "build", ...FLAGS, "src/main.ts", "--outfile", outfile], { cwd: ROOT });
  if (!run.success) throw new Error(`the build failed:\n${run.stderr}`);
}

if (import.meta.main) {
  build();
  console.log(BINARY);
}
