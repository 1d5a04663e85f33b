import type { Agent } from "../../agents/agent";
import { StoreScan } from "../../agents/kit/scan";
import { activeRoots, homeOf, storeRoots } from "../../agents/stores";
import { type Host, tildePath } from "../../platform/host";
import { debug } from "../../platform/log";
import type { Problem, Source } from "../../session/model";
import { projectRoots } from "./project-stores";

/** What one look at a store found. */
export interface Store {
  tool: string;
  root: string;
  exists: boolean;
  /** By session key. */
  sources: Map<string, Source>;
  /** Older copies of those sessions, in the store's other folders. Each would take its session's place if that went. */
  superseded: Source[];
  /** With any, the store was not seen whole, and a session missing from `sources` may still be there. */
  problems: Problem[];
}

/** The root is written from `~`, so that an archive still fits after its home folder has moved. */
export function sessionKey(host: Host, { tool, root, id }: Pick<Source, "tool" | "root" | "id">): string {
  return `${tool}:${tildePath(host, root)}:${id}`;
}

function scanStore(host: Host, agent: Agent, root: string, subagents: boolean): Store {
  const home = homeOf(agent, root, host);
  const extraFolders = agent.extraFolders && root === activeRoots(agent, home)[0] ? agent.extraFolders(home) : [];
  const scan = new StoreScan(home, agent.name, root, extraFolders);
  const exists = scan.folders.length > 0;
  if (exists) scan.attempt(root, () => agent.discover(scan));
  if (subagents) scan.findRuns();
  const prefix = sessionKey(host, { tool: agent.name, root, id: "" });
  const sources = new Map<string, Source>();
  const superseded: Source[] = [];
  for (const source of scan.sources) {
    // An agent may copy a session to another project's folder. It is one session, and the newer file is current.
    const key = prefix + source.id;
    const other = sources.get(key);
    const isCurrent = !other || source.mtime >= other.mtime;
    if (isCurrent) sources.set(key, source);
    if (other) superseded.push(isCurrent ? other : source);
  }
  if (exists) debug("scan", { tool: agent.name, root, sessions: sources.size, problems: scan.problems.length });
  return { tool: agent.name, root, exists, sources, superseded, problems: scan.problems };
}

/** Finds an agent's sessions without reading any transcript. */
export function scanStores(host: Host, agent: Agent, subagents: boolean, report: (problem: Problem) => void): Store[] {
  const named = storeRoots(agent, host);
  const roots = agent.projectFile ? projectRoots(host, agent.projectFile, named, report) : named;
  return roots.map((root) => scanStore(host, agent, root, subagents));
}
