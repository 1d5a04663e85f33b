import * as z from "zod";
import { archiveNow, messagesOf } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import { listSessions } from "../../catalog/sessions";
import { quoted } from "../../features/context/quote";
import { CATEGORIES, CATEGORY_NAMES, MAX_MEMORY_CHARS } from "../../features/knowledge/memory/model";
import { citedId, memoryLine } from "../../features/knowledge/memory/recall";
import { searchMemories } from "../../features/knowledge/memory/search";
import { describeStatus, memoryStatus } from "../../features/knowledge/memory/status";
import { MemoryStore } from "../../features/knowledge/memory/store";
import { startUpkeep } from "../../features/upkeep/background";
import { CwError } from "../../platform/errors";
import type { Session } from "../../session/model";
import { oneLine } from "../../session/text";
import { defineTool, limitInput, projectFrom, projectInput, sessionFrom } from "./tool";

const ACTIVE_MS = 10 * 60e3;
const sessionInput = z.string().optional().describe("A session id; by default the current session");

/** MCP does not say which session is calling, but it is among those at work in this directory. */
function activeSessions(catalog: Catalog): Promise<Session[]> {
  return listSessions(catalog, { cwd: catalog.host.cwd, since: Date.now() - ACTIVE_MS });
}

/** Gives the active session that has recorded this very call, or else the only one there is. */
async function callingSession(catalog: Catalog, text: string): Promise<Session | undefined> {
  const active = await activeSessions(catalog);
  if (active.length === 1) return active[0];
  const [opening = ""] = text.trim().split(/["\\\n]/);
  for (const session of opening ? active : []) {
    for (const { role, text: said } of await messagesOf(catalog, session))
      if (role === "call" && said.includes(opening)) return session;
  }
  return undefined;
}

export const memoryRecall = defineTool({
  name: "memory-recall",
  description:
    "Recall lasting facts from earlier sessions: this project's decisions, fixes and conventions, and the user's preferences. Hottest first.",
  input: {
    query: z.string().optional().describe("Keywords; leave it out for the hottest memories"),
    category: z.enum(CATEGORY_NAMES).optional(),
    project: projectInput,
    limit: limitInput(10),
  },
  async run(catalog, { query, project, ...options }) {
    const memories = await searchMemories(catalog.host, {
      ...options,
      query: query || undefined,
      project: await projectFrom(catalog, project),
    });
    if (memories.length === 0) return ["No memory matches; search-sessions looks through the sessions themselves."];
    return [quoted("Memories", memories.map(memoryLine).join("\n"))];
  },
});

export const memoryStatusTool = defineTool({
  name: "memory-status",
  description: "Count the memories by category, and show the hottest.",
  input: { project: projectInput },
  async run(catalog, { project }) {
    const status = memoryStatus(catalog.host, await projectFrom(catalog, project));
    return [quoted("Memory", [...describeStatus(status), ...status.hottest.map(memoryLine)].join("\n"))];
  },
});

export const memorySave = defineTool({
  name: "memory-save",
  description: "Keep one lasting fact for later sessions of every agent. Not for secrets or passing details.",
  writes: true,
  input: {
    text: z.string().max(MAX_MEMORY_CHARS).describe("One sentence that stands on its own"),
    category: z.enum(CATEGORY_NAMES).describe(CATEGORY_NAMES.map((name) => `${name}: ${CATEGORIES[name]}`).join(". ")),
    project: projectInput,
    session: sessionInput,
  },
  async run(catalog, { text, category, project: typed, session: id }) {
    const project = await projectFrom(catalog, typed);
    const session = await (id ? sessionFrom(catalog, id) : callingSession(catalog, text));
    using store = new MemoryStore(catalog.host);
    const saved = store.remember({ text, category, project, time: Date.now(), session });
    return [`${saved.isNew ? "Saved as" : "Already known, as"} memory ${saved.id}.`];
  },
});

export const saveSnapshot = defineTool({
  name: "save-snapshot",
  description: "Copy a session as it stands into cw's archive, from which it can be restored if its agent loses it.",
  writes: true,
  input: { session: sessionInput },
  async run(catalog, { session: id }) {
    const sessions = id ? [await sessionFrom(catalog, id)] : await activeSessions(catalog);
    if (sessions.length === 0) throw new CwError("no session is at work in this directory", "give its id as session");
    const lines: string[] = [];
    for (const session of sessions) {
      const saved = !session.source || (await archiveNow(catalog, session.source));
      const name = `${session.tool} session ${oneLine(citedId(session.id))}`;
      if (saved) lines.push(`Archived ${name}.`);
      else {
        startUpkeep(catalog.host);
        lines.push(`Could not archive ${name} just now; cw will try again in the background.`);
      }
    }
    return [lines.join("\n")];
  },
});
