// A session's work travels as a git bundle of the commits that the asker lacks, and a patch of what is not committed.
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { scratchFolder } from "../../platform/drafts";
import { CwError } from "../../platform/errors";
import { statOf } from "../../platform/files";
import { formatBytes } from "../../platform/format";
import type { Host } from "../../platform/host";
import { cachePath } from "../../platform/own-files";
import { redact } from "../../session/redact";
import { type Change, entryAt, writeTree } from "../worktrees/changes";
import { checkoutSchema, type Work } from "./checkout";

export const MAX_WORK_BYTES = 100e6;

export const workSchema = checkoutSchema.pick({ branch: true, head: true }).extend({
  bundle: z.string().optional(),
  patch: z.string().optional(),
  withheld: z.array(z.string()),
});

export type PortableWork = z.output<typeof workSchema>;

function refuseOversized(bytes: number): void {
  if (bytes > MAX_WORK_BYTES) {
    throw new CwError(
      `the session's work is ${formatBytes(bytes)}, over the limit of ${formatBytes(MAX_WORK_BYTES)}`,
      "push its branch, or have git ignore the large files",
    );
  }
}

function encoded(path: string): string {
  refuseOversized(statOf(path)?.size ?? 0);
  return readFileSync(path).toBase64();
}

/** A new file with a secret in it is most often credentials that git was not told to ignore. Masking would spoil it. */
function isNewSecret(checkout: string, { code, path }: Change): boolean {
  if (!/[?A]/.test(code) || !entryAt(checkout, path)?.isFile()) return false;
  const text = readFileSync(join(checkout, path), "utf8");
  return !text.includes("\0") && redact(text) !== text;
}

async function bundleOf({ git, branch, head }: Work, have: string[], scratch: string): Promise<string | undefined> {
  const found = await git.text(["cat-file", "--batch-check"], { input: `${have.join("\n")}\n` });
  const known = found.match(/^[\da-f]+(?= commit )/gm) ?? [];
  if (!(await git.text(["rev-list", "--max-count=1", head, "--not", ...known, "--"]))) return undefined;
  const path = join(scratch, "commits.bundle");
  await git.text(["bundle", "create", "--quiet", path, branch ? `refs/heads/${branch}` : "HEAD", "--not", ...known]);
  return encoded(path);
}

/** Nothing is written to the repository or its index. */
async function patchOf(
  { git, head }: Work,
  changes: Change[],
  left: Change[],
  scratch: string,
): Promise<string | undefined> {
  const [objects, path] = [join(scratch, "objects"), join(scratch, "changes.patch")];
  mkdirSync(objects);
  const own = await git.text(["rev-parse", "--path-format=absolute", "--git-path", "objects"]);
  const apart = git.with({ GIT_OBJECT_DIRECTORY: objects, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(own) });
  const tree = await writeTree(apart, scratch, [...changes, ...left.map(({ path }) => ({ code: " D", path }))]);
  const plain = ["--no-ext-diff", "--no-textconv", "--ignore-submodules=all"];
  await apart.text(["diff-tree", "--patch", "--binary", ...plain, `--output=${path}`, head, tree]);
  return encoded(path) || undefined;
}

/** `have` names commits that the asker has. */
export async function packWork(host: Host, work: Work, have: string[]): Promise<PortableWork> {
  const { git, branch, head, changes } = work;
  refuseOversized(changes.reduce((sum, { path }) => sum + (entryAt(git.cwd, path)?.size ?? 0), 0));
  const left = changes.filter((change) => isNewSecret(git.cwd, change));
  const sent = changes.filter((change) => !left.includes(change));
  using scratch = scratchFolder(cachePath(host, "scratch"));
  return {
    branch,
    head,
    bundle: await bundleOf(work, have, scratch.path),
    patch: sent.length > 0 ? await patchOf(work, sent, left, scratch.path) : undefined,
    withheld: left.map(({ path }) => path),
  };
}
