import { closeSync, cpSync, fsyncSync, lstatSync, mkdirSync, openSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { errorCode } from "./errors";
import { isDirectory, listFiles, statOf } from "./files";
import { fileChunks } from "./records";

/** Unlike `existsSync`, this is true for a link that leads nowhere. */
export function isTaken(path: string): boolean {
  return statOf(dirname(path))?.isDirectory() === true && lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

function filesOf(path: string): string[] {
  return isDirectory(path) ? listFiles(path) : [path];
}

export function sizeOnDisk(path: string): number {
  return filesOf(path).reduce((sum, file) => sum + (statOf(file)?.size ?? 0), 0);
}

function digestOf(path: string): string {
  const hasher = new Bun.CryptoHasher("sha256");
  for (const chunk of fileChunks(path, 0)) hasher.update(chunk);
  return hasher.digest("hex");
}

export function sameContent(a: string, b: string): boolean {
  const digests = (root: string): string =>
    filesOf(root)
      .map((file) => `${relative(root, file)} ${digestOf(file)}`)
      .join("\n");
  return sizeOnDisk(a) === sizeOnDisk(b) && digests(a) === digests(b);
}

function hiddenBeside(path: string): string {
  return join(dirname(path), `.${basename(path)}.cw-moving`);
}

/** Removes a file or folder so that a kill leaves all of it or none under its name. */
export function removeWhole(path: string): void {
  rmSync(hiddenBeside(path), { recursive: true, force: true });
  renameSync(path, hiddenBeside(path));
  rmSync(hiddenBeside(path), { recursive: true });
}

/** Moves a file or folder. Between file systems it is copied first, so a kill can leave two whole copies but never none. */
export function moveWhole(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
  try {
    renameSync(from, to);
    return;
  } catch (error) {
    if (errorCode(error) !== "EXDEV") throw error;
  }
  const draft = hiddenBeside(to);
  try {
    cpSync(from, draft, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
    for (const path of filesOf(draft)) {
      const file = openSync(path, process.platform === "win32" ? "r+" : "r");
      fsyncSync(file);
      closeSync(file);
    }
    renameSync(draft, to);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  removeWhole(from);
}
