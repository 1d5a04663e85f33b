import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { CwError, UsageError } from "../../../platform/errors";
import { statOf } from "../../../platform/files";
import { Git, gitFailure } from "../../../platform/git";
import type { Host } from "../../../platform/host";
import { oneLine } from "../../../session/text";

export interface Commit {
  id: string;
  author: string;
  subject: string;
  /** Epoch milliseconds. An amend or a rebase moves `committed` and leaves `authored`. */
  authored: number;
  committed: number;
}

export interface BlamedLine {
  number: number;
  text: string;
  /** Null for a line that is not committed yet. */
  commit: Commit | null;
}

export interface GitBlame {
  lines: BlamedLine[];
  /** The file's path, and those that it had before a rename. */
  paths: string[];
}

const MAX_FILE_BYTES = 8 << 20;

function parsePorcelain(output: string): { lines: BlamedLine[]; names: Set<string> } {
  const commits = new Map<string, Commit>();
  const lines: BlamedLine[] = [];
  const names = new Set<string>();
  let commit = {} as Commit;
  for (const line of output.split("\n")) {
    const [, field = "", value = ""] = /^(\S*)\s(.*)$/s.exec(line) ?? [];
    if (line.startsWith("\t")) {
      lines.push({ number: lines.length + 1, text: value, commit: /^0+$/.test(commit.id) ? null : commit });
    } else if (/^[\da-f]{40,}$/.test(field)) {
      commit = commits.get(field) ?? { id: field, author: "", subject: "", authored: 0, committed: 0 };
      commits.set(field, commit);
    } else if (field === "author") commit.author = oneLine(value);
    else if (field === "summary") commit.subject = oneLine(value);
    else if (field === "author-time") commit.authored = Number(value) * 1000;
    else if (field === "committer-time") commit.committed = Number(value) * 1000;
    else if (field === "filename") names.add(value);
  }
  return { lines, names };
}

async function readText(path: string): Promise<string> {
  const stat = statOf(path);
  if (!stat) throw new CwError(`there is no file ${path}`, "cw trace also finds files that are gone");
  if (!stat.isFile()) throw new UsageError(`${path} is not a file`, "cw trace takes a folder");
  if (stat.size > MAX_FILE_BYTES) throw new CwError(`${path} is over 8 MB`, "cw trace lists who edited it");
  const text = await Bun.file(path).text();
  if (text.includes("\0")) throw new CwError(`${path} is not UTF-8 text`, "cw trace lists who edited it");
  return text;
}

/** Each line of a file as it is on disk, with its commit. A file that git does not have is all uncommitted. */
export async function gitBlame(host: Host, path: string, inRepository: boolean): Promise<GitBlame> {
  const text = await readText(path);
  const uncommitted = (): GitBlame => ({
    lines: (text.match(/[^\n]*\n|[^\n]+/g) ?? []).map((line, at) => ({ number: at + 1, text: line, commit: null })),
    paths: [path],
  });
  if (!inRepository) return uncommitted();
  const real = realpathSync(path);
  const git = await Git.open(host, dirname(real));
  const args = ["blame", "--porcelain", "--no-textconv", "-w", "--", basename(real)];
  const [blamed, top] = await Promise.all([
    git.run(["-c", "core.quotePath=false", ...args]),
    git.text(["rev-parse", "--show-toplevel"]),
  ]);
  if (blamed.exitCode !== 0) {
    if (await git.resolve(`HEAD:./${basename(real)}`)) throw gitFailure(args, blamed);
    return uncommitted();
  }
  const { lines, names } = parsePorcelain(blamed.stdout);
  return { lines, paths: [path, ...[...names].map((name) => join(top, name))] };
}
