import { existsSync } from "node:fs";
import { agents, requireAgent } from "../../../agents/registry";
import { storeRoots } from "../../../agents/stores";
import { judgesNamed } from "../../../features/knowledge/judge/choice";
import { describeSettings, getSetting, initConfig, setSetting } from "../../../platform/config-edit";
import { describeError, UsageError } from "../../../platform/errors";
import { plural } from "../../../platform/format";
import { expandPath, type Host, loadHost, tildePath } from "../../../platform/host";
import { alignColumns } from "../../display/columns";
import { placesByTool } from "../../display/places";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson, tell, warn } from "../output";

function printConfig(host: Host, json: boolean | undefined): void {
  const { configFile, cacheDir, dataDir, config: settings } = host;
  const stores = agents.flatMap((agent) =>
    storeRoots(agent, host).map((root) => ({ tool: agent.name, root, exists: existsSync(root) })),
  );
  if (json) {
    printJson({ configFile, cacheDir, dataDir, settings, stores });
    return;
  }
  const place = (path: string): string => tildePath(host, path) + (existsSync(path) ? "" : " (not there)");
  const values: Record<string, unknown> = settings;
  const present = placesByTool(host, stores).filter(({ found }) => found.length > 0);
  const tables = [
    Object.entries({ config: configFile, cache: cacheDir, data: dataDir }).map(([name, path]) => [name, place(path)]),
    describeSettings().map(([key, description]) => [key, JSON.stringify(values[key]) ?? "(default)", description]),
    present.map(({ tool, where }) => [`stores.${tool}`, where]),
  ];
  const absent = agents.length - present.length;
  const note = `${plural(absent, "tool")} with no store here; cw scan lists them.`;
  print([...tables.map(alignColumns), absent > 0 && note].filter(Boolean).join("\n\n"));
}

export const config = defineCommand({
  options: { init: { help: "write a starter config file, if there is none" }, ...jsonOption, ...yesOption },
  examples: ["cw config", "cw config --init"],
  ignoresConfig: true,
  async run({ host, flags }) {
    if (flags.init) {
      tell(`${initConfig(host.configFile) ? "Wrote" : "Left as it is:"} ${host.configFile}`);
      return 0;
    }
    const loaded = await loadHost(host).catch((error: unknown) => warn(describeError(error)));
    printConfig(loaded ?? host, flags.json);
    return loaded ? 0 : 1;
  },
});

function onlyKey(words: string[]): string {
  if (words.length !== 1) throw new UsageError("name one setting", "cw config lists them");
  return words[0] as string;
}

export const get = defineCommand({
  usage: "KEY",
  details: "It prints nothing and exits 1 when the setting is at its default.",
  options: jsonOption,
  examples: ["cw config get stores.claude"],
  ignoresConfig: true,
  async run({ host, flags, words }) {
    const value = getSetting(host.configFile, onlyKey(words));
    if (flags.json) printJson(value ?? null);
    else if (value !== undefined) print(typeof value === "string" ? value : JSON.stringify(value));
    return value === undefined ? 1 : 0;
  },
});

function typedValue(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export const set = defineCommand({
  usage: "KEY VALUE...",
  details: "VALUE is read as JSON if it can be, and as text otherwise. Several values make a list.",
  options: yesOption,
  examples: ["cw config set limit 30", "cw config set stores.claude ~/.claude-work ~/.claude-oss"],
  ignoresConfig: true,
  async run({ host, words: [key, ...texts] }) {
    if (key === undefined || texts.length === 0)
      throw new UsageError("give a setting and its value", "cw config lists them");
    const values = texts.map(typedValue);
    const tool = /^stores\.(.+)/.exec(key)?.[1];
    // Paths are stored in a form that means the same from any directory.
    const paths = (): string[] => values.flat().map((path) => tildePath(host, expandPath(host, String(path))));
    if (tool) setSetting(host.configFile, `stores.${requireAgent(tool).name}`, paths());
    else if (key === "homes") setSetting(host.configFile, key, paths());
    else if (key === "vault" && texts.length === 1) setSetting(host.configFile, key, paths()[0]);
    else if (key === "judges")
      setSetting(
        host.configFile,
        key,
        judgesNamed(values.join().match(/[^,]+/g) ?? []).map(({ name }) => name),
      );
    else setSetting(host.configFile, key, values.length === 1 ? values[0] : values);
  },
});

export const unset = defineCommand({
  usage: "KEY",
  options: yesOption,
  examples: ["cw config unset limit"],
  ignoresConfig: true,
  async run({ host, words }) {
    setSetting(host.configFile, onlyKey(words), undefined);
  },
});
