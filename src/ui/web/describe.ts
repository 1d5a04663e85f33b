// This describes sessions and tools as the page presents them.
import { agents, findAgent, requireAgent } from "../../agents/registry";
import { storeRoots } from "../../agents/stores";
import type { Catalog } from "../../catalog/catalog";
import type { Activity } from "../../catalog/sessions";
import { shortIds } from "../../catalog/sessions";
import { type Host, tildePath } from "../../platform/host";
import { shellQuote } from "../../platform/process";
import { type Session, topicText } from "../../session/model";
import { oneLine } from "../../session/text";
import { projectLabel } from "../display/sessions";
import type { Address, Commands, Mark, SessionFacts, Tool } from "./protocol";

const HUES = 10;
const MAX_PATH_CHARS = 1000;

export function toolOf(name: string): Tool {
  const agent = findAgent(name);
  return { name, label: agent?.label ?? name, hue: agent ? agents.indexOf(agent) % HUES : 0 };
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

/** Gives what to type to go on with a session. */
export function commandsFor(catalog: Catalog, session: Session): Commands {
  const { id, tool, source } = session;
  // Quoting cannot keep such an id from being read as an option.
  if (id.startsWith("-")) return { handoffs: [] };
  const ref = shellQuote(shortIds(catalog, [session]).get(id) ?? id);
  const promptsOnly = session.hidden === "prompts-only";
  const kind = source ? "resume" : "restore";
  return {
    reopen:
      requireAgent(tool).resume && !session.parent && !promptsOnly ? { kind, command: `cw ${kind} ${ref}` } : undefined,
    handoffs: agents
      .filter(({ name, write, seed }) => (name !== tool || promptsOnly) && (write || seed))
      .map(({ name }) => ({ tool: toolOf(name), command: `cw ${ref} ${name}` })),
  };
}
