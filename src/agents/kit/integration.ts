// An integration describes where an agent can be told about cw. features/context/setup does the reading and writing.
import { join } from "node:path";

/** A session starts, a prompt is sent, a turn ends, or the agent waits for the user's answer. */
export const HOOK_EVENTS = ["start", "prompt", "stop", "ask"] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

export type EventNames = Partial<Record<HookEvent, string>>;

/** A start hook prints text for the model as it is, as `additionalContext`, or as that inside `hookSpecificOutput`. */
export type HookReply = "text" | "json" | "nested-json";

/** One call of cw is written as a list of arguments, for this machine's usual shell, and for PowerShell. */
export interface HookCommand {
  argv: string[];
  shell: string;
  powershell: string;
}

export interface McpServer {
  command: string;
  args: string[];
  /** These variables tell cw where things are, for an agent that hides its environment from servers. */
  variables: string[];
}

interface HookFile {
  file: string;
  /** There is no reply when nothing that a start hook prints reaches the model. */
  reply?: HookReply;
  /** Some agents run no hook until the user has approved it. */
  approval?: { given(): boolean; how: string };
}

/** These hooks are items of lists in a JSON or TOML file, which other programs may have items in too. */
export interface HookLists extends HookFile {
  events: EventNames;
  item(event: string, command: HookCommand): { list: string[]; value: object };
}

/** These hooks are a whole file of cw's own. */
export interface HookScript extends HookFile {
  text(call: (event: HookEvent) => HookCommand): string;
}

export interface Integration {
  /** The agent keeps its settings in this folder. */
  folder: string;
  /** `entry` gives the value for cw in the table of servers, which is at the top level of a JSON or TOML file. */
  mcp?: { file: string; table: string; entry(server: McpServer): object };
  hooks?: HookLists | HookScript;
  /** This folder holds a folder for each skill. */
  skills?: string;
  /** Every session reads this Markdown file. It serves an agent whose hooks cannot give the model a briefing. */
  instructions?: string;
}

/** Most agents list their MCP servers in a table of this name and shape. */
export function mcpServers(file: string, extra: object = {}): Integration["mcp"] {
  return { file, table: "mcpServers", entry: ({ command, args }) => ({ command, args, ...extra }) };
}

const CLAUDE_EVENTS = { start: "SessionStart", prompt: "UserPromptSubmit", stop: "Stop", ask: "PermissionRequest" };

/** A form gives the fields by which a hook names its command. */
export type HookForm = (call: HookCommand) => { command: string; args?: string[] };

/** Some agents run their hooks in PowerShell on Windows. */
export function inNativeShell(platform: string): HookForm {
  return ({ shell, powershell }) => ({ command: platform === "win32" ? powershell : shell });
}

/** Several agents have taken up Claude Code's layout for hooks. */
export function claudeStyleHooks(
  file: string,
  events: EventNames = CLAUDE_EVENTS,
  form: HookForm = ({ shell }) => ({ command: shell }),
): HookLists {
  return {
    file,
    events,
    reply: "nested-json",
    item: (event, command) => ({
      list: ["hooks", event],
      value: { hooks: [{ type: "command", ...form(command) }] },
    }),
  };
}

/** Every agent that has skills keeps them in `skills/` under its settings folder. */
export function inFolder(folder: string, parts: Omit<Integration, "folder" | "skills">): Integration {
  return { folder, skills: join(folder, "skills"), ...parts };
}
