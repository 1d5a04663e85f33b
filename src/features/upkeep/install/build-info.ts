import { join } from "node:path";
import { version } from "../../../../package.json";
import type { Target } from "./targets";

export interface BuildInfo {
  version: string;
  commit?: string;
  /** There is no target when cw runs from source. */
  target?: Target;
  /** `releaseUrl` is the folder, served over HTTP, that holds the newest release. */
  releaseUrl?: string;
  /** `sourceDir` is the clone or package that this was built from. A released binary has none. */
  sourceDir?: string;
}

/** Tells whether a source folder is one that a package manager installed. Any other is taken for a clone. */
export function isPackage(sourceDir: string): boolean {
  return /[\\/]node_modules[\\/]/.test(sourceDir);
}

/** scripts/build.ts fills this in. */
declare const CW_BUILD: BuildInfo | undefined;

export const buildInfo: BuildInfo =
  typeof CW_BUILD === "undefined" ? { version, sourceDir: join(import.meta.dir, "../../../..") } : CW_BUILD;

/**
 * Gives the command line that runs this cw. From source, Bun has to be told not to load the current directory's .env
 * and bunfig.toml.
 */
export function ownCommand(...args: string[]): string[] {
  const { target, sourceDir = "" } = buildInfo;
  if (target) return [process.execPath, ...args];
  const config = `--config=${require("node:os").devNull}`;
  return [process.execPath, "--no-env-file", config, join(sourceDir, "src/main.ts"), ...args];
}

export function versionLine(): string {
  const { version, commit, target = "from source" } = buildInfo;
  return `cw ${version} (${commit ? `${commit}, ` : ""}${target})`;
}
