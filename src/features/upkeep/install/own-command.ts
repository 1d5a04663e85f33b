import { devNull } from "node:os";
import { join } from "node:path";
import { buildInfo } from "./build-info";

/** The command line that runs this cw. From source, Bun has to be told not to load the current directory's .env and bunfig.toml. */
export function ownCommand(...args: string[]): string[] {
  const { target, sourceDir = "" } = buildInfo;
  const fromSource = ["--no-env-file", `--config=${devNull}`, join(sourceDir, "src/main.ts")];
  return [process.execPath, ...(target ? [] : fromSource), ...args];
}
