import { CwError } from "../platform/errors";
import { followLinks } from "../platform/files";
import { extraHomes } from "../platform/homes";
import { type Env, expandPath, type Host } from "../platform/host";
import type { Agent } from "./agent";
import { findAgent } from "./registry";

/** The active roots are where the agent itself would keep its sessions if it were started now. */
export function activeRoots(agent: Agent, host: Host): string[] {
  const moved = agent.rootVariable && host.env[agent.rootVariable];
  return (moved ? [moved] : agent.roots(host)).map((root) => expandPath(host, root));
}

function rootsInHome(agent: Agent, home: Host): string[] {
  return [...activeRoots(agent, home), ...(agent.hostedRoots?.(home) ?? [])];
}

/** cw looks in the agent's own roots, those that the config adds, and those in each extra home. */
export function storeRoots(agent: Agent, host: Host): string[] {
  const added = host.config.stores?.[agent.name]?.map((root) => expandPath({ ...host, cwd: host.home }, root)) ?? [];
  const abroad = extraHomes(host).flatMap((home) => rootsInHome(agent, home));
  return [...new Set([...rootsInHome(agent, host), ...added, ...abroad])];
}

/** Only the first active root has extra folders. One that is a root itself is left out, or it would be listed twice. */
export function extraFoldersOf(agent: Agent, root: string, host: Host): string[] {
  const home = homeOf(agent, root, host);
  if (!agent.extraFolders || root !== activeRoots(agent, home)[0]) return [];
  const roots = storeRoots(agent, host);
  return agent.extraFolders(home).filter((folder) => !roots.includes(folder));
}

/** A root belongs to the extra home that it is in, or else to the user's own. */
export function homeOf(agent: Agent, root: string, host: Host): Host {
  const home = extraHomes(host).find((extra) => rootsInHome(agent, extra).includes(root));
  return home && !activeRoots(agent, host).includes(root) ? home : host;
}

/** A store that another OS writes has that OS's paths, settings and login, and is no place to run this one's agent. */
export function isOnOtherSystem(agent: Agent, root: string, host: Host): boolean {
  return homeOf(agent, root, host).platform !== host.platform;
}

/**
 * The agent uses `root` when it is started with this environment. For a default root the variable is unset rather than
 * set to it, because Claude Code, for one, looks for its login elsewhere once the variable is set.
 */
export function rootEnvironment(agent: Agent, root: string, host: Host): Env {
  const variable = agent.rootVariable;
  if (!variable) return {};
  // A relative value would mean another place once the agent starts in the session's directory.
  const active = activeRoots(agent, host).find((own) => followLinks(own) === followLinks(root));
  if (active) return host.env[variable] && host.env[variable] !== active ? { [variable]: active } : {};
  return { [variable]: agent.roots(host).includes(root) ? undefined : root };
}

/** A misspelt tool in the config would otherwise hide a store without a word. */
export function checkConfiguredStores({ config, configFile }: Host): void {
  const unknown = Object.keys(config.stores ?? {}).find((name) => !findAgent(name));
  if (unknown) throw new CwError(`${configFile}: stores: unknown tool "${unknown}"`, "cw scan lists the tools");
}
