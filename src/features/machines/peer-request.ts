// One cw asks another over ssh with `cw peer`. The request travels on stdin, so no shell ever sees its text.
import * as z from "zod";
import { PARTS } from "../../catalog/search";
import type { Filter } from "../../catalog/sessions";
import { CwError } from "../../platform/errors";
import type { Host } from "../../platform/host";
import { commitSchema } from "./checkout";
import { type ProjectPlace, placeSchema } from "./directories";
import type { Call } from "./ssh";
import { remoteAt } from "./targets";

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

const filterSchema = z.object({
  tools: z.array(z.string()).optional(),
  cwd: z.string().optional(),
  since: z.number().optional(),
  until: z.number().optional(),
  branch: z.string().optional(),
  project: placeSchema.extend({ root: z.string() }).optional(),
});

const askSchema = z.discriminatedUnion("ask", [
  z.object({
    ask: z.literal("session"),
    tool: z.string(),
    id: z.string(),
    original: z.boolean().optional(),
    branch: z.int().optional(),
    checkout: z.boolean().optional(),
    view: viewSchema.optional(),
  }),
  z.object({
    ask: z.literal("work"),
    tool: z.string(),
    id: z.string(),
    have: z.array(commitSchema),
  }),
  z.object({
    ask: z.literal("search"),
    text: z.string(),
    options: filterSchema.extend({
      limit: z.int().min(1).max(MAX_PEER_HITS),
      hidden: z.boolean().optional(),
      forTable: z.boolean().optional(),
      exact: z.boolean().optional(),
      in: z.enum(PARTS).optional(),
    }),
  }),
  z.object({ ask: z.literal("list"), options: filterSchema.extend({ limit: z.int().min(1) }) }),
]);

export const requestSchema = z.object({ version: z.literal(1) }).and(askSchema);

type PeerRequest = z.input<typeof askSchema>;

export function filterForPeer(
  { tools, cwd, since, until, branch }: Filter,
  project: ProjectPlace | undefined,
): z.input<typeof filterSchema> {
  return { tools, cwd, since, until, branch, project };
}

export function callPeer(
  host: Host,
  target: string,
  request: PeerRequest,
  call: Pick<Call, "maxBytes" | "onOutput">,
): Promise<string> {
  const input = JSON.stringify({ version: 1, ...request });
  return remoteAt(host, target).ask(["peer"], { ...call, input, timed: "silence" });
}

/** Gives an answer that is one record. */
export async function askPeer<Answer>(
  host: Host,
  target: string,
  request: PeerRequest,
  schema: z.ZodType<Answer>,
  maxBytes: number,
): Promise<Answer> {
  const output = await callPeer(host, target, request, { maxBytes });
  const answer = schema.safeParse(Bun.JSONL.parseChunk(output).values[0]).data;
  if (!answer) throw new CwError(`${target} gave an answer that cw cannot use`);
  return answer;
}
