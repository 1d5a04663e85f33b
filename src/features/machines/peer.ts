// This answers another cw, as `cw peer`.
import { MAX_PORTABLE_BYTES } from "../../agents/formats/portable";
import type { OriginalFile } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { originalFiles } from "../../catalog/ingest";
import { search } from "../../catalog/search";
import { listSessions, projectOf, sessionsWithIds } from "../../catalog/sessions";
import { CwError, describeError } from "../../platform/errors";
import type { Host } from "../../platform/host";
import { debug } from "../../platform/log";
import type { TrimMark } from "../../session/excerpt";
import type { Session } from "../../session/model";
import { type CheckoutState, stateOf, workOf } from "./checkout";
import { Directories, nearbyDirectories, type ProjectPlace } from "./directories";
import { entryMaker, indexOf } from "./own-index";
import { requestSchema } from "./peer-request";
import { originalLines } from "./portable-original";
import { portableLines } from "./portable-session";
import { packWork } from "./portable-work";

function* withOriginal(lines: Iterable<string>, files: OriginalFile[]): Generator<string> {
  // What a shell prints on starting counts toward the limit too.
  let room = MAX_PORTABLE_BYTES * 0.99;
  for (const line of lines) {
    room -= Buffer.byteLength(line) + 1;
    yield line;
  }
  yield* originalLines(files, room);
}

/** Gives the root that the asker's project has here: a checkout of its repository, or else the same path. */
async function projectHere(catalog: Catalog, project: ProjectPlace | undefined): Promise<string | undefined> {
  if (!project) return undefined;
  const found = await new Directories(catalog.host).find(project, () => nearbyDirectories(catalog));
  return found ? projectOf(found).root : project.root;
}

/** A checkout that git refuses is no reason to withhold its session. */
async function checkoutOf(host: Host, session: Session): Promise<CheckoutState | undefined> {
  try {
    const work = await workOf(host, session);
    return work && stateOf(work);
  } catch (error) {
    debug("checkout not described", { error: describeError(error) });
    return undefined;
  }
}

export async function answerPeer(
  catalog: Catalog,
  raw: unknown,
  markIn: (locale: string) => Promise<TrimMark>,
): Promise<Iterable<string>> {
  const request = requestSchema.safeParse(raw).data;
  if (!request) throw new CwError("this cw does not know that request", "run cw update on both machines");
  if (request.ask === "list") {
    const project = await projectHere(catalog, request.options.project);
    return [JSON.stringify(indexOf(catalog, await listSessions(catalog, { ...request.options, project })))];
  }
  if (request.ask === "search") {
    const project = await projectHere(catalog, request.options.project);
    const { hits, corrections } = await search(catalog, request.text, { ...request.options, project });
    const entryOf = entryMaker(catalog);
    const answer = hits.map(({ session, ...hit }) => ({ ...entryOf(session), hidden: session.hidden, ...hit }));
    return [JSON.stringify({ hits: answer, corrections, ranked: true })];
  }
  const [session] = await sessionsWithIds(catalog, [request.id], request.tool);
  if (!session) throw new CwError(`${request.tool} session ${request.id} is no longer there`, "list again");
  const { host } = catalog;
  if (request.ask === "work") {
    const work = await workOf(host, session);
    if (!work) throw new CwError(`${session.cwd} is no longer a git checkout`, "leave out --worktree");
    return [JSON.stringify(await packWork(host, work, request.have))];
  }
  const { branch, view } = request;
  const lines = await portableLines(catalog, session, new Directories(host), {
    branch,
    checkout: request.checkout ? await checkoutOf(host, session) : undefined,
    view: view && { ...view, mark: view.locale ? await markIn(view.locale) : undefined },
  });
  const files = request.original && (await originalFiles(catalog, session));
  return files ? withOriginal(lines, files) : lines;
}
