// What the commands that work on sessions share.
import { findAgent } from "../agents/registry";
import { Catalog } from "../catalog/catalog";
import { saveListing } from "../catalog/last-listing";
import { formatBytes } from "../display/format";
import { CwError, UsageError } from "../platform/errors";
import { type Host, tildePath } from "../platform/host";
import type { Session } from "../session/model";
import { tell, warn } from "./output";
import { showProgress } from "./progress";

const MAX_AMBIGUOUS_ROWS = 20;

function reportProblems({ problems, host }: Catalog): void {
  const [first] = problems;
  if (!first) return;
  if (first.tool === "cw") warn(first.message);
  else {
    const more = problems.length > 1 ? ` and ${problems.length - 1} more` : "";
    warn(`could not read ${tildePath(host, first.path)} (${first.message})${more}; see cw doctor`);
  }
}

/** Lends a catalog that shows its progress, then says in one line what could not be read. */
export async function withCatalog<Result>(
  host: Host,
  use: (catalog: Catalog) => Promise<Result>,
  label = "Reading sessions",
): Promise<Result> {
  using progress = showProgress(label);
  using catalog = new Catalog(host, {
    progress: (done, total) => progress.update(done, total, total > 1e6 ? `of ${formatBytes(total)}` : ""),
    waiting: () => warn("waiting for another cw to finish with the index"),
  });
  try {
    return await use(catalog);
  } finally {
    progress[Symbol.dispose]();
    reportProblems(catalog);
  }
}

/** The session that a REF names. Several are listed, and numbered, rather than guessed between. */
export async function findSession(catalog: Catalog, ref: string, tool?: string): Promise<Session> {
  const { AmbiguousReference, resolveReference } = await import("../catalog/references");
  try {
    return await resolveReference(catalog, ref, tool);
  } catch (error) {
    if (!(error instanceof AmbiguousReference)) throw error;
    const sessions = error.matches.slice(0, MAX_AMBIGUOUS_ROWS);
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
    saveListing(
      catalog.host,
      sessions.map(({ key }) => ({ key })),
    );
    throw new CwError(error.message, error.hint);
  }
}

/** Takes `REF` or `TOOL ID` from the front of a command's words. */
export async function takeSession(catalog: Catalog, words: string[]): Promise<{ session: Session; rest: string[] }> {
  const tool = findAgent(words[0])?.name;
  const [ref, ...rest] = words.slice(tool ? 1 : 0);
  if (ref === undefined) throw new UsageError("which session?", "give a row of the last listing, or an id prefix");
  return { session: await findSession(catalog, ref, tool), rest };
}

/** As `takeSession`, for a command that takes nothing else. */
export async function onlySession(catalog: Catalog, words: string[]): Promise<Session> {
  const extra = words[findAgent(words[0]) ? 2 : 1];
  if (extra !== undefined) throw new UsageError(`unexpected "${extra}"`, "name one session");
  return (await takeSession(catalog, words)).session;
}
