// One cw answers another over ssh with `cw peer`. The request travels on stdin, so no shell ever sees its text.

import * as z from "zod";
import type { OriginalFile } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { originalFiles } from "../../catalog/ingest";
import { search } from "../../catalog/search";
import { sessionsWithIds } from "../../catalog/sessions";
import { CwError } from "../../platform/errors";
import { Directories } from "./directories";
import { indexEntry } from "./own-index";
import { originalLines } from "./portable-original";
import { MAX_PORTABLE_BYTES, portableLines } from "./portable-session";

export const MAX_PEER_HITS = 1000;

const requestSchema = z.discriminatedUnion("ask", [
  z.object({
    version: z.literal(1),
    ask: z.literal("session"),
    tool: z.string(),
    id: z.string(),
    original: z.boolean().optional(),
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

export async function answerPeer(catalog: Catalog, raw: unknown): Promise<Iterable<string>> {
  const request = requestSchema.safeParse(raw).data;
  if (!request) throw new CwError("this cw does not know that request", "run cw update on both machines");
  if (request.ask === "search") {
    const { hits } = await search(catalog, request.text, request.options);
    const answer = hits.map(({ session, match, where, snippet }) => ({
      ...indexEntry(session),
      hidden: session.hidden,
      match,
      where,
      snippet,
    }));
    return [JSON.stringify({ hits: answer })];
  }
  const [session] = await sessionsWithIds(catalog, [request.id], request.tool);
  if (!session) throw new CwError(`${request.tool} session ${request.id} is no longer there`, "list again");
  const lines = await portableLines(catalog, session, new Directories(catalog.host));
  const files = request.original && (await originalFiles(catalog, session));
  return files ? withOriginal(lines, files) : lines;
}
