// An addition describes, as data, one thing that setup adds to an agent.
import { join } from "node:path";
import type { Agent } from "../../../agents/agent";
import { HOOK_EVENTS, type HookCommand, type HookEvent, type Integration } from "../../../agents/kit/integration";
import { agents } from "../../../agents/registry";
import type { Host } from "../../../platform/host";
import { shellQuote } from "../../../platform/process";
import { INSTRUCTIONS, SKILL, SKILL_NAME } from "./guidance";

export const PARTS = ["mcp", "hooks", "skill", "instructions"] as const;
export type Part = (typeof PARTS)[number];

export type Content =
  /** This content is the value at a key, or some items of a list, in a JSON or TOML file. */
  | { kind: "key"; path: string[]; value: object }
  | { kind: "items"; path: string[]; values: object[] }
  /** This content is a whole file, or a marked part of one. */
  | { kind: "file" | "section"; text: string };

export type Addition = { tool: string; part: Part; file: string } & Content;

const SERVER_NAME = "cw";

function hookCall(host: Host, argv: string[]): HookCommand {
  const [program = "", ...args] = argv;
  // Forward slashes and double quotes mean the same to cmd.exe and Git Bash.
  const windowsProgram = program.replaceAll("\\", "/").replace(/.*[^\w:/.-].*/, '"$&"');
  return {
    argv,
    shell: [host.platform === "win32" ? windowsProgram : shellQuote(program), ...args].join(" "),
    powershell: ["&", `'${program.replaceAll("'", "''")}'`, ...args].join(" "),
  };
}

function hookContents(host: Host, tool: string, hooks: NonNullable<Integration["hooks"]>, binary: string): Content[] {
  const call = (event: HookEvent): HookCommand => {
    const reply = event === "start" ? [`--reply=${hooks.reply}`] : [];
    return hookCall(host, [binary, "hooks", "run", event, tool, ...reply]);
  };
  if ("text" in hooks) return [{ kind: "file", text: hooks.text(call) }];
  const items = HOOK_EVENTS.flatMap((event) => {
    const name = hooks.events[event];
    return name ? [hooks.item(name, call(event))] : [];
  });
  return [...Map.groupBy(items, ({ list }) => list.join(".")).values()].map((group) => ({
    kind: "items",
    path: group[0]?.list ?? [],
    values: group.map(({ value }) => value),
  }));
}

function serverVariables(): string[] {
  const stores = agents.flatMap((agent) => agent.rootVariable ?? []);
  return ["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "CW_JUDGE_RUN", "CW_CONTEXT", ...new Set(stores)];
}

export function additionsFor(host: Host, { name: tool }: Agent, integration: Integration, binary: string): Addition[] {
  const { mcp, hooks, skills, instructions } = integration;
  const additions: Addition[] = [];
  const add = (part: Part, file: string, ...contents: Content[]): void => {
    for (const content of contents) additions.push({ tool, part, file, ...content });
  };
  if (mcp) {
    const value = mcp.entry({ command: binary, args: ["mcp", `--tool=${tool}`], variables: serverVariables() });
    add("mcp", mcp.file, { kind: "key", path: [mcp.table, SERVER_NAME], value });
  }
  if (hooks) add("hooks", hooks.file, ...hookContents(host, tool, hooks, binary));
  if (skills) add("skill", join(skills, SKILL_NAME, "SKILL.md"), { kind: "file", text: SKILL });
  if (instructions) add("instructions", instructions, { kind: "section", text: INSTRUCTIONS });
  return additions;
}
