import { toolMessageFinder } from "../../../catalog/archive";
import type { Catalog } from "../../../catalog/catalog";
import { projectOf, type SessionJson, sessionJson, sessionsWithKeys, topmostRow } from "../../../catalog/sessions";
import { UsageError } from "../../../platform/errors";
import { changesOf } from "../../../session/diffs";
import type { Session } from "../../../session/model";
import { sanitizeLines } from "../../../session/text";
import { attribute, type Evidence, runsOf, type WrittenChange } from "./attribution";
import { editsOf } from "./edits";
import { type Commit, gitBlame } from "./git-blame";
import { typedPath } from "./trace";

/** Counting from 1, both ends included. */
export interface LineRange {
  from: number;
  to: number;
}

export interface BlameOptions {
  lines?: LineRange;
  /** Cuts short the indexing that comes first; `unindexed` then says what was missed. */
  signal?: AbortSignal;
}

/** Neighbouring lines with one commit and one attribution. */
export interface BlameRun extends LineRange {
  /** Masked. */
  lines: string[];
  /** Null when they are not committed. */
  commit: Commit | null;
  /** Null when no session's edits account for them. */
  session: Session | null;
  evidence: Evidence | null;
  sure: boolean;
  /** Other sessions whose edits fit as well. */
  rivals: Session[];
}

export interface BlameResult {
  path: string;
  runs: BlameRun[];
  unindexed: number;
}

/** `10,20`, `10,+5`, `10,` or `,20` as git reads them, `10-20`, or `10` for that line alone. */
export function parseLineRange(text: string): LineRange {
  const [, first, comma, plus, last] = /^(\d*)(?:([,-])(?:(\+?)(\d+))?)?$/.exec(text.replace(/\s/g, "")) ?? [];
  const from = Number(first || 1);
  const end = last ? Number(last) + (plus ? from - 1 : 0) : Number.POSITIVE_INFINITY;
  const to = comma ? end : from;
  if ((first || last) && from >= 1 && to >= from) return { from, to };
  throw new UsageError(`cannot read the lines "${text}"`, "give a range such as 10,20 or 10,+5, or one line");
}

/** The changes that sessions made to a file under any of its names, oldest first. */
async function changesAt(catalog: Catalog, paths: string[]): Promise<WrittenChange<Session>[]> {
  const written: WrittenChange<string>[] = [];
  catalog.snapshot(() => {
    for (const [row, edits] of Map.groupBy(editsOf(catalog, paths), (edit) => edit.row)) {
      const author = topmostRow(catalog, row).key;
      const callAt = toolMessageFinder(catalog, row.copy);
      for (const { seq, path, time } of edits) {
        const call = callAt(seq);
        // A call made before the store gave the session's directory keeps its relative path.
        const [, change] = (call && [...changesOf(call)].find(([file]) => path.endsWith(file))) ?? [];
        if (change) written.push({ ...change, author, time });
      }
    }
  });
  const sessions = await sessionsWithKeys(catalog, new Set(written.map(({ author }) => author)));
  const changes = written.flatMap((change) => {
    const author = sessions.get(change.author);
    return author ? { ...change, author } : [];
  });
  return changes.sort((a, b) => a.time - b.time);
}

/** Who wrote each line of a file: git gives the commit, and the text and time of edits give the session. */
export async function blameFile(catalog: Catalog, typed: string, options: BlameOptions = {}): Promise<BlameResult> {
  const { lines: range = { from: 1, to: Number.POSITIVE_INFINITY }, signal } = options;
  const path = typedPath(catalog, typed);
  // The whole file, whatever the range: a line's neighbours help to place it, and to mask it.
  const blamed = await gitBlame(catalog.host, path, projectOf(path).git);
  if (options.lines && range.from > blamed.lines.length)
    throw new UsageError(`${path} ends at line ${blamed.lines.length}`, "give a range within it");
  const masked = sanitizeLines(blamed.lines.map((line) => line.text));
  const lines = blamed.lines.map((line, at) => ({ ...line, text: masked[at] as string }));

  const { remaining: unindexed } = await catalog.refresh({ signal });
  const attributions = attribute(lines, await changesAt(catalog, blamed.paths));
  const shown = lines.map((line, at) => ({ ...line, by: attributions[at] })).slice(range.from - 1, range.to);

  const runs = runsOf(
    shown,
    ({ commit, by }, next) =>
      commit === next.commit &&
      by?.author === next.by?.author &&
      by?.evidence === next.by?.evidence &&
      by?.sure === next.by?.sure,
  ).map((run): BlameRun => {
    const [{ number, commit, by }] = run;
    return {
      from: number,
      to: number + run.length - 1,
      lines: run.map((line) => line.text),
      commit,
      session: by?.author ?? null,
      evidence: by?.evidence ?? null,
      sure: by?.sure ?? false,
      rivals: [...new Set(run.flatMap((line) => line.by?.rivals ?? []))],
    };
  });
  return { path, runs, unindexed };
}

export interface BlameRunJson extends Omit<BlameRun, "commit" | "session" | "rivals"> {
  commit: (Pick<Commit, "id" | "author" | "subject"> & { time: string }) | null;
  session: SessionJson | null;
  rivals: Pick<Session, "tool" | "id" | "title">[];
}

export function blameRunJson({ commit, session, rivals, ...run }: BlameRun): BlameRunJson {
  return {
    ...run,
    commit: commit && {
      id: commit.id,
      author: commit.author,
      subject: commit.subject,
      time: new Date(commit.authored).toISOString(),
    },
    session: session && sessionJson(session),
    rivals: rivals.map(({ tool, id, title }) => ({ tool, id, title })),
  };
}
