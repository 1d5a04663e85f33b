import { version } from "../../../../package.json";
import type { Target } from "./targets";

export interface BuildInfo {
  version: string;
  commit?: string;
  /** Absent when cw runs from source. */
  target?: Target;
  /** The folder, served over HTTP, that holds the newest release. */
  releaseUrl?: string;
  /** The clone or package that this was built from. A released binary has none. */
  sourceDir?: string;
}

/** Whether a source folder is one that a package manager installed. Any other is taken for a clone. */
export function isPackage(sourceDir: string): boolean {
  return /[\\/]node_modules[\\/]/.test(sourceDir);
}

/** Filled in by scripts/build.ts. */
declare const CW_BUILD: BuildInfo | undefined;

export const buildInfo: BuildInfo =
  typeof CW_BUILD === "undefined"
    ? { version, sourceDir: require("node:path").join(import.meta.dir, "../../../..") }
    : CW_BUILD;
