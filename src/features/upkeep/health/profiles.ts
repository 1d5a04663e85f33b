// People keep a second login in a folder such as ~/.claude-work, and name it only in the alias that starts the agent.
import { basename, dirname, join } from "node:path";
import type { Agent } from "../../../agents/agent";
import { StoreScan } from "../../../agents/kit/scan";
import { agents } from "../../../agents/registry";
import type { Catalog } from "../../../catalog/catalog";
import { attempt } from "../../../platform/errors";
import { followLinks, listDir, readText } from "../../../platform/files";
import { expandPath, type Host } from "../../../platform/host";

/** This is a store with sessions that are in none of those that cw reads. */
export interface UnreadProfile {
  tool: string;
  root: string;
  transcripts: number;
}

const SHELL_FILES = [
  ".bashrc",
  ".bash_aliases",
  ".bash_profile",
  ".profile",
  ".zshrc",
  ".zshenv",
  ".config/fish/config.fish",
];

function rootsInScript(script: string, variable: string, host: Host): string[] {
  const settings = script.matchAll(new RegExp(`${variable}[= ](?:"([^"\\n]+)"|'([^'\\n]+)'|([^\\s"';]+))`, "g"));
  return [...settings]
    .map(([, ...forms]) => forms.join("").replace(/^\$\{?HOME\}?/, "~"))
    .flatMap((path) => (/^[~/]/.test(path) ? expandPath(host, path) : []));
}

/** Gives the folders in the home that are named like a default root, and those inside them, as in ~/.claude-profiles/work. */
function namesakes(root: string, { home }: Host): string[] {
  if (dirname(root) !== home) return [];
  const inside = (folder: string): string[] => attempt(() => listDir(folder))?.map((name) => join(folder, name)) ?? [];
  const alike = inside(home).filter((path) => path !== root && basename(path).startsWith(basename(root)));
  return [...alike, ...alike.flatMap(inside), join(home, ".config", basename(root).slice(1))];
}

function profilesOf(agent: Agent, catalog: Catalog, script: string): UnreadProfile[] {
  const { host } = catalog;
  const stores = catalog.stores({ tools: [agent.name] });
  const defaults = agent.roots(host);
  const named = agent.rootVariable ? rootsInScript(script, agent.rootVariable, host) : [];
  const seen = new Set(stores.map(({ root }) => followLinks(root)));
  const { has: isForgotten } = catalog.hideForgotten();
  return [...defaults, ...named, ...defaults.flatMap((root) => namesakes(root, host))].flatMap((root) => {
    const real = attempt(() => followLinks(root));
    if (!real || seen.size === seen.add(real).size) return [];
    const scan = new StoreScan(host, agent.name, root);
    if (scan.folders.length > 0) scan.attempt(root, () => agent.discover(scan));
    const unread = scan.sources.filter(
      (source) => !isForgotten(source) && !stores.some(({ sources }) => sources.has(source.id)),
    );
    return unread.length > 0 ? { tool: agent.name, root, transcripts: unread.length } : [];
  });
}

/** Of a shell's start-up files, only the values of the agents' own variables are looked at. Nothing in them is run. */
export function unreadProfiles(catalog: Catalog, tools: string[] | undefined): UnreadProfile[] {
  const script = SHELL_FILES.map((name) => attempt(() => readText(join(catalog.host.home, name)))).join("\n");
  return agents
    .filter(({ name }) => tools?.includes(name) ?? true)
    .flatMap((agent) => profilesOf(agent, catalog, script));
}
