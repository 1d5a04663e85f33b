// The commands that work on sessions share these ways to open the catalog and to read a reference.

import { existsSync } from "node:fs";
import { expectScan } from "../../agents/kit/remembered-folders";
import { findAgent } from "../../agents/registry";
import { Catalog } from "../../catalog/catalog";
import {
  AmbiguousReference,
  RemoteReference,
  resolveReference,
  resolveTranscript,
  saveListing,
  settleOpenNotes,
} from "../../catalog/sessions";
import { UsageError } from "../../platform/errors";
import { andMore, formatBytes } from "../../platform/format";
import { expandPath, type Host, tildePath } from "../../platform/host";
import type { Session } from "../../session/model";
import { noteLook } from "./keeping";
import { tell, warn } from "./output";
import { showProgress } from "./progress";

const MAX_AMBIGUOUS_ROWS = 20;

function reportProblems({ problems, notices, host }: Catalog): void {
  for (const notice of notices) warn(notice);
  for (const { tool, message } of problems) if (!tool) warn(message);
  const [first, ...others] = problems.filter(({ tool }) => tool);
  if (!first) return;
  warn(`could not read ${tildePath(host, first.path)} (${first.message})${andMore(others.length)}; see cw doctor`);
}

/** Sessions that an id prefix could mean are listed, and numbered, rather than guessed between. */
async function listMatches(catalog: Catalog, matches: Session[]): Promise<void> {
  const sessions = matches.slice(0, MAX_AMBIGUOUS_ROWS);
  const { sessionTable } = await import("./table");
  tell(
    (
      await sessionTable(
        catalog,
        sessions.map((session) => ({ session })),
        { plain: true },
      )
    ).join("\n"),
  );
  saveListing(catalog.host, sessions);
}

/** Lends a catalog that shows its progress, then says in one line what could not be read. */
export async function withCatalog<Result>(
  host: Host,
  use: (catalog: Catalog) => Promise<Result>,
  label = "Reading sessions",
): Promise<Result> {
  expectScan(host);
  using progress = showProgress(label);
  using catalog = new Catalog(host, {
    progress: (done, total) => progress.update(done, total, total > 1e6 ? `of ${formatBytes(total)}` : ""),
    waiting: () => warn("waiting for another cw to finish with the index"),
  });
  try {
    return await use(catalog);
  } catch (error) {
    if (error instanceof AmbiguousReference) await listMatches(catalog, error.matches);
    throw error;
  } finally {
    progress[Symbol.dispose]();
    reportProblems(catalog);
    noteLook(catalog);
    settleOpenNotes(host);
  }
}

export interface Reference {
  ref: string;
  tool?: string;
}

/** Splits `TOOL:ID`, and leaves any other reference as it is. */
function withToolApart(reference: Reference): Reference {
  const [, name, ref] = reference.ref.match(/^([^:]+):(.+)/) ?? [];
  const tool = reference.tool ? undefined : findAgent(name)?.name;
  return tool && ref ? { ref, tool } : reference;
}

/** Takes `REF` or `TOOL ID` from the front of a command's words. */
export function takeReference(words: string[]): Reference & { rest: string[] } {
  const tool = findAgent(words[0])?.name;
  const [ref, ...rest] = words.slice(tool ? 1 : 0);
  if (ref === undefined) throw new UsageError("which session?", "give a row of the last listing, or an id prefix");
  return { ...withToolApart({ ref, tool }), rest };
}

export function onlyReference(words: string[]): Reference {
  const { rest, ...reference } = takeReference(words);
  if (rest.length > 0) throw new UsageError(`unexpected "${rest[0]}"`, "name one session");
  return reference;
}

/** Takes one or more references, each `REF` or `TOOL ID`. */
export function everyReference(words: string[]): Reference[] {
  const { rest, ...reference } = takeReference(words);
  return [reference, ...(rest.length > 0 ? everyReference(rest) : [])];
}

/** Gives the sessions that the words name, each once. */
export async function everySession(catalog: Catalog, words: string[]): Promise<Session[]> {
  const found = new Map<string, Session>();
  for (const reference of everyReference(words)) {
    const session = await findSession(catalog, reference);
    found.set(session.key, session);
  }
  return [...found.values()];
}

export function findSession(catalog: Catalog, reference: Reference): Promise<Session> {
  const { ref, tool } = withToolApart(reference);
  const path = /[\\/]/.test(ref) && expandPath(catalog.host, ref);
  return path && existsSync(path) ? resolveTranscript(catalog, path) : resolveReference(catalog, ref, tool);
}

function remoteOrThrow(error: unknown): Session {
  if (error instanceof RemoteReference) return error.session;
  throw error;
}

/** Works like `takeSession`, for a command that can also act on a session of another machine. */
export async function takeSessionAnywhere(
  catalog: Catalog,
  words: string[],
): Promise<{ session: Session; rest: string[] }> {
  const { rest, ...reference } = takeReference(words);
  return { session: await findSession(catalog, reference).catch(remoteOrThrow), rest };
}

export async function takeSession(catalog: Catalog, words: string[]): Promise<{ session: Session; rest: string[] }> {
  const { rest, ...reference } = takeReference(words);
  return { session: await findSession(catalog, reference), rest };
}

/** Gives the one session that the words name, which may be on another machine. */
export function onlySessionAnywhere(catalog: Catalog, words: string[]): Promise<Session> {
  return onlySession(catalog, words).catch(remoteOrThrow);
}

export function onlySession(catalog: Catalog, words: string[]): Promise<Session> {
  return findSession(catalog, onlyReference(words));
}
// The router loads this on demand. An `import()` of the entry module itself would have every user of it load all of it.
export { withListedHomes } from "../../catalog/sessions";
