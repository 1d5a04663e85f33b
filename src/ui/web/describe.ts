// This describes sessions and tools as the page presents them.
import { agents, findAgent, requireAgent } from "../../agents/registry";
import { storeRoots } from "../../agents/stores";
import type { Catalog } from "../../catalog/catalog";
import type { Activity } from "../../catalog/sessions";
import { sessionsWithIds, shortIds } from "../../catalog/sessions";
import { type Host, tildePath } from "../../platform/host";
import { shellQuote } from "../../platform/process";
import { type Session, topicText } from "../../session/model";
import { oneLine } from "../../session/text";
import { projectLabel } from "../display/sessions";
import type { Address, Commands, Mark, SessionFacts, Tool } from "./protocol";

const HUES = 12;
const SHADES = ["plain", "light", "dark"];
const MAX_PATH_CHARS = 1000;

export function toolOf(name: string): Tool {
  const agent = findAgent(name);
  const at = agent ? agents.indexOf(agent) : agents.length;
  return { name, label: agent?.label ?? name, hue: `${at % HUES} ${SHADES[Math.floor(at / HUES) % SHADES.length]}` };
}

export function shownPath(host: Host, path: string): string {
  return oneLine(tildePath(host, path), MAX_PATH_CHARS);
}

export function addressOf(host: Host, { tool, id, root }: Pick<Session, "tool" | "id" | "root">): Address {
  return { tool, id, root: root === storeRoots(requireAgent(tool), host)[0] ? undefined : tildePath(host, root) };
}

export function factsOf(host: Host, session: Session, activity?: Activity): SessionFacts {
  const { tool, title, cwd, branch, model, turns, updated, hidden, source } = session;
  const marks: (Mark | null | undefined)[] = [activity, source || hidden === "prompts-only" ? null : "kept", hidden];
  return {
    tool: toolOf(tool),
    cameThrough: session.route?.slice(0, -1).map(toolOf) ?? [],
    title,
    topic: topicText(session),
    summary: session.summary,
    project: projectLabel(host, session),
    directory: shownPath(host, cwd),
    branch,
    model,
    turns,
    updated,
    marks: marks.filter((mark): mark is Mark => Boolean(mark)),
    companion: session.companion !== undefined,
    account: session.account,
  };
}

/** Gives the path of a session's transcript, unless other sessions are in that file too. */
function ownPath(catalog: Catalog, session: Session): string | undefined {
  const path = session.source?.path;
  const sources = catalog.storeOf(session)?.sources.values() ?? [];
  return [...sources].filter((source) => source.path === path).length === 1 ? path : undefined;
}

/** Gives what to type to go on with a session. Where another store has its id too, only its path names it. */
export async function commandsFor(catalog: Catalog, session: Session): Promise<Commands> {
  const { id, tool, source } = session;
  // Quoting cannot keep such an id from being read as an option.
  if (id.startsWith("-")) return { handoffs: [] };
  const shortId = shortIds(catalog, [session]).get(id) ?? id;
  const hasTwin = (await sessionsWithIds(catalog, [id])).length > 1;
  const ref = hasTwin ? ownPath(catalog, session) : shortId;
  const promptsOnly = session.hidden === "prompts-only";
  const [kind, named] = source ? (["resume", ref] as const) : (["restore", shortId] as const);
  const reopens = named && requireAgent(tool).resume && !session.parent && !promptsOnly;
  const targets = agents.filter(({ name, write, seed }) => (name !== tool || promptsOnly) && (write || seed));
  const handoff = ref && `cw ${hasTwin ? "handoff " : ""}${shellQuote(ref)}`;
  return {
    reopen: reopens ? { kind, command: `cw ${kind} ${shellQuote(named)}` } : undefined,
    handoffs: handoff ? targets.map(({ name }) => ({ tool: toolOf(name), command: `${handoff} ${name}` })) : [],
  };
}
