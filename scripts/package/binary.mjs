// The npm package ships source and Bun, and compiles the same binary as a release on the user's machine.
import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
const suffix = process.platform === "win32" ? ".exe" : "";
export const binary = join(root, "dist", `cw${suffix}`);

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

export function compile() {
  const { status } = spawnSync(findBun(), ["scripts/build.ts"], { cwd: root, stdio: ["ignore", "ignore", 2] });
  if (status === 0) return;
  console.error(`cw: cannot compile cw in ${root}; run cw once as the owner of that folder`);
  process.exit(1);
}

export function launch(args) {
  if (!existsSync(binary)) compile();
  // Ctrl-C belongs to the child, which may be an agent that carries on after it.
  process.on("SIGINT", () => {});
  const { status, signal } = spawnSync(binary, args, { stdio: "inherit" });
  process.exitCode = status ?? (signal ? 128 + constants.signals[signal] : 1);
}
