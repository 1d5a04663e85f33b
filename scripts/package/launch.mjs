// The npm package ships source and Bun, and compiles the same binary as a release on its first run.
// It has no install script: docs/dev/releasing.md says why.
import { spawnSync } from "node:child_process";
import { accessSync, existsSync, lstatSync, constants as modes, renameSync, statSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { constants, devNull } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
const suffix = process.platform === "win32" ? ".exe" : "";
const binary = join(root, "dist", `cw${suffix}`);

/** The `bun` package moves its platform's executable into place in an install script, which may not have been run. */
function findBun() {
  const manifest = createRequire(import.meta.url).resolve("bun/package.json");
  const require = createRequire(manifest);
  const musl = process.platform === "linux" && !process.report.getReport().header.glibcVersionRuntime;
  const platform = `${process.platform.replace("win32", "windows")}-${process.arch.replace("arm64", "aarch64")}`;
  const moved = join(dirname(manifest), "bin/bun.exe");
  // Until then the file is a short placeholder.
  if (existsSync(moved) && statSync(moved).size > 1e6) return moved;
  return require.resolve(`@oven/bun-${platform}${musl ? "-musl" : ""}/bin/bun${suffix}`);
}

/** Commands that are plain links, as npm's are, can lead straight to the binary and save Node's start-up. */
function bypassLaunchers() {
  if (!root.includes("/node_modules/") || !lstatSync(process.argv[1]).isSymbolicLink()) return;
  for (const launcher of ["cw.mjs", "cb.mjs"].map((name) => join(root, "scripts/package", name))) {
    symlinkSync(binary, `${launcher}.${process.pid}`);
    renameSync(`${launcher}.${process.pid}`, launcher);
  }
}

function compile() {
  try {
    accessSync(root, modes.W_OK);
  } catch {
    return false;
  }
  const { status } = spawnSync(findBun(), ["scripts/build.ts"], { cwd: root, stdio: ["ignore", "ignore", 2] });
  if (status === 0) bypassLaunchers();
  return status === 0;
}

export function launch(args) {
  // In a folder that only root may write to, cw runs from source.
  const [program, ...leading] =
    existsSync(binary) || compile()
      ? [binary]
      : [findBun(), "--no-env-file", `--config=${devNull}`, join(root, "src/main.ts")];
  // Ctrl-C belongs to the child, which may be an agent that carries on after it.
  process.on("SIGINT", () => {});
  const { status, signal } = spawnSync(program, [...leading, ...args], { stdio: "inherit" });
  process.exitCode = status ?? (signal ? 128 + constants.signals[signal] : 1);
}
