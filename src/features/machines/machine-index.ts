// This reads what another machine says of its sessions. None of it is trusted.
import * as z from "zod";
import { lineSchema } from "../../agents/formats/portable";
import { NO_TITLE } from "../../catalog/sessions";
import { CwError } from "../../platform/errors";
import { readText, statOf } from "../../platform/files";
import type { RemoteSession } from "../../session/model";
import { timeOf } from "../../session/text";
import { type Place, placeSchema } from "./directories";
import { MACHINE_ID, safeMachineName } from "./identity";

export const MAX_INDEX_BYTES = 32e6;

// A tool and an id end up in command lines and file names.
const toolSchema = z.string().regex(/^[a-z][\w-]{0,39}$/i);
const idSchema = z.string().regex(/^\w[\w.:@-]{0,199}$/);

/** cw 0.1.0 sends nothing after `branch`. */
export const entrySchema = z.object({
  tool: toolSchema,
  id: idSchema,
  title: lineSchema(200),
  cwd: lineSchema(1000),
  // A time in milliseconds would head every listing for good, so it counts as unknown.
  ts: z.number().max(1e11).catch(0),
  turns: z.int().nonnegative().catch(0),
  branch: lineSchema(200),
  project: lineSchema(1000).optional(),
  named: z.boolean().default(false).catch(false),
  mark: z.enum(["pinned", "hidden"]).optional().catch(undefined),
  thread: idSchema.optional().catch(undefined),
  continued_in: idSchema.optional().catch(undefined),
  route: z.array(toolSchema).max(100).optional().catch(undefined),
  lineage: z.object({ first: idSchema, base: z.number(), end: z.number() }).optional().catch(undefined),
});

const indexSchema = z.object({
  schema: z.literal(1),
  machine: z.string().catch(""),
  machine_id: z.string().regex(MACHINE_ID).optional().catch(undefined),
  generated_at: z.string(),
  cw_version: lineSchema(40),
  sessions: z.array(z.unknown()),
  places: z.record(z.string(), placeSchema).catch({}),
});

export interface Machine {
  name: string;
  id?: string;
  version: string;
  /** `generated` is when the machine's index was made, in epoch milliseconds. */
  generated: number;
  via: "local" | "ssh" | "sync directory" | "cw sync";
  /** `ssh` is the destination that is known to reach it. */
  ssh?: string;
  sessions: RemoteSession[];
  /** An index in the sync directory says where each of its projects is, by its root. */
  places?: Map<string, Place>;
  /** A machine that `cw sync` brought has its transcripts in this folder. */
  folder?: string;
}

/** Two machines may have one name; one that gives no id has only its name. */
export function identityOf({ id, name }: Pick<Machine, "id" | "name">): string {
  return id ?? name;
}

export function remoteSession(
  { tool, id, title, cwd, ts, turns, branch, ...entry }: z.output<typeof entrySchema>,
  { name, ssh }: Pick<Machine, "name" | "ssh">,
): RemoteSession {
  const updated = timeOf(Math.round(ts * 1000));
  return {
    key: `${tool}:@${name}:${id}`,
    machine: name,
    ssh,
    tool,
    id,
    title: title || NO_TITLE,
    cwd: cwd === "?" ? "" : cwd,
    turns,
    branch: branch || null,
    started: updated,
    updated,
    root: "",
    project: entry.project || (cwd === "?" ? "" : cwd),
    children: [],
    source: null,
    named: entry.named,
    pinned: entry.mark === "pinned",
    hiddenByUser: entry.mark === "hidden",
    thread: entry.thread ?? id,
    continuedIn: entry.continued_in,
    route: entry.route,
    lineage: entry.lineage,
    model: null,
    firstPrompt: null,
    lastPrompt: null,
    lastWords: null,
    hidden: null,
    parent: null,
    origin: null,
    skipped: 0,
  };
}

/** An entry that is not valid costs that entry alone. */
export function sessionsFrom(entries: unknown[], machine: Pick<Machine, "name" | "ssh">): RemoteSession[] {
  return entries.flatMap((raw) => {
    const entry = entrySchema.safeParse(raw).data;
    return entry ? [remoteSession(entry, machine)] : [];
  });
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new CwError("it is not whole JSON");
  }
}

/** `origin.name` serves when the index names no machine. */
export function parseIndex(text: string, origin: Pick<Machine, "name" | "via" | "ssh">, limit: number): Machine {
  const { data, error } = indexSchema.safeParse(parseJson(text));
  if (!data)
    throw new CwError(`it is not a machine index of schema 1 (bad ${error.issues[0]?.path.join(".") || "shape"})`);
  const generated = timeOf(data.generated_at);
  if (!generated) throw new CwError("its generated_at is not a time");
  const machine = { ...origin, name: safeMachineName(data.machine || origin.name) };
  const sessions = sessionsFrom(data.sessions.slice(0, limit), machine);
  const places = new Map(Object.entries(data.places));
  return { ...machine, id: data.machine_id, version: data.cw_version || "?", generated, sessions, places };
}

export function readIndex(path: string, origin: Pick<Machine, "name" | "via">, limit: number): Machine {
  const stats = statOf(path);
  if (!stats?.isFile()) throw new CwError("it is not a file");
  if (stats.size > MAX_INDEX_BYTES) throw new CwError(`it is over ${MAX_INDEX_BYTES / 1e6} MB`);
  return parseIndex(readText(path) ?? "", origin, limit);
}
