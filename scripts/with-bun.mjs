// Runs the pinned Bun with the given arguments, installing the dependencies first when they are missing or stale.
// Plain JavaScript, because a fresh clone may have only Node 20 (or only Bun) to start it with.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = dirname(dirname(fileURLToPath(import.meta.url)));
// The npm package uses this file name on every OS.
const bun = join(root, "node_modules/bun/bin/bun.exe");

function install() {
  const lock = readFileSync(join(root, "bun.lock"), "utf8");
  const installedLock = join(root, "node_modules/.installed-lock");
  if (existsSync(installedLock) && readFileSync(installedLock, "utf8") === lock) return;
  const pinned = JSON.parse(readFileSync(join(root, "package.json"), "utf8")).dependencies.bun;
  const [program, ...args] = process.versions.bun ? [process.execPath] : ["npx", "-y", `bun@${pinned}`];
  // Progress goes to stderr, so that `npm start -s -- --json` stays parseable.
  const { status } = spawnSync(program, [...args, "install", "--frozen-lockfile"], {
    cwd: root,
    stdio: ["ignore", 2, 2],
    shell: program === "npx" && process.platform === "win32",
  });
  if (status !== 0) process.exit(status ?? 1);
  writeFileSync(installedLock, lock);
}

install();
const [first = "", ...rest] = process.argv.slice(2);
// A script runs where the user stands, a folder whose .env and bunfig.toml are not to be trusted.
const [args, cwd] = first.endsWith(".ts")
  ? [["--no-env-file", `--config=${devNull}`, join(root, first), ...rest], process.env.INIT_CWD]
  : [[first, ...rest], root];
// Ctrl-C belongs to the child, which may be an agent that carries on after it.
process.on("SIGINT", () => {});
process.exitCode = spawnSync(bun, args, { cwd, stdio: "inherit" }).status ?? 1;
