// One cw answers another over ssh with `cw peer`. The request travels on stdin, so no shell ever sees its text.

import * as z from "zod";
import { MAX_PORTABLE_BYTES } from "../../agents/formats/portable";
import type { OriginalFile } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { originalFiles } from "../../catalog/ingest";
import { PARTS, search } from "../../catalog/search";
import { projectOf, sessionsWithIds } from "../../catalog/sessions";
import { CwError, describeError } from "../../platform/errors";
import type { Host } from "../../platform/host";
import { debug } from "../../platform/log";
import type { TrimMark } from "../../session/excerpt";
import type { Session } from "../../session/model";
import { type CheckoutState, commitSchema, stateOf, workOf } from "./checkout";
import { Directories, nearbyDirectories, type ProjectPlace } from "./directories";
import { entryMaker } from "./own-index";
import { originalLines } from "./portable-original";
import { placeSchema, portableLines } from "./portable-session";
import { packWork } from "./portable-work";

export const MAX_PEER_HITS = 1000;

const viewSchema = z.object({
  budget: z.number(),
  /** The marks that say where text was trimmed are in this language. */
  locale: z.string().optional(),
  around: z
    .object({
      message: z.int(),
      start: z.int(),
      end: z.int(),
      snippetHash: z.number(),
      lead: z.number(),
      leadLines: z.int().optional(),
    })
    .optional(),
});

const requestSchema = z.discriminatedUnion("ask", [
  z.object({
    version: z.literal(1),
    ask: z.literal("session"),
    tool: z.string(),
    id: z.string(),
    original: z.boolean().optional(),
    branch: z.int().optional(),
    checkout: z.boolean().optional(),
    view: viewSchema.optional(),
  }),
  z.object({
    version: z.literal(1),
    ask: z.literal("work"),
    tool: z.string(),
    id: z.string(),
    have: z.array(commitSchema),
  }),
  z.object({
    version: z.literal(1),
    ask: z.literal("search"),
    text: z.string(),
    options: z.object({
      limit: z.int().min(1).max(MAX_PEER_HITS),
      tools: z.array(z.string()).optional(),
      cwd: z.string().optional(),
      since: z.number().optional(),
      until: z.number().optional(),
      branch: z.string().optional(),
      hidden: z.boolean().optional(),
      forTable: z.boolean().optional(),
      exact: z.boolean().optional(),
      in: z.enum(PARTS).optional(),
      project: placeSchema.extend({ root: z.string() }).optional(),
    }),
  }),
]);

export type PeerRequest = z.input<typeof requestSchema>;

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
async function projectHere(catalog: Catalog, project: ProjectPlace): Promise<string> {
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
  if (request.ask === "search") {
    const project = request.options.project && (await projectHere(catalog, request.options.project));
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
