// Where an agent can be told about cw. These are descriptions only: src/setup does the reading and writing.
import { join } from "node:path";

/** A session starts, a prompt is sent, a turn ends, or the agent waits for the user's answer. */
export const HOOK_EVENTS = ["start", "prompt", "stop", "ask"] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

/** The agent's own name for each event that it has. */
export type EventNames = Partial<Record<HookEvent, string>>;

/** How a start hook prints text for the model: as it is, as `additionalContext`, or that inside `hookSpecificOutput`. */
export type HookReply = "text" | "json" | "nested-json";

/** One call of cw, as a command line for this machine's usual shell and as one for PowerShell. */
export interface HookCommand {
  shell: string;
  powershell: string;
}

export interface McpServer {
  command: string;
  args: string[];
  /** The variables that tell cw where things are, for an agent that hides its environment from servers. */
  variables: string[];
}

interface HookFile {
  file: string;
  /** Missing when nothing that a start hook prints reaches the model. */
  reply?: HookReply;
  /** For an agent that runs no hook until the user has approved it. */
  approval?: { given(): boolean; how: string };
}

/** Hooks that are items of lists in a JSON or TOML file, which others may have items in too. */
export interface HookLists extends HookFile {
  events: EventNames;
  item(event: string, command: HookCommand): { list: string[]; value: object };
}

/** Hooks that are a whole file of cw's own. */
export interface HookScript extends HookFile {
  text(call: (event: HookEvent) => HookCommand & { argv: string[] }): string;
}

export interface Integration {
  /** The agent's settings folder. */
  folder: string;
  /** `entry` gives the value for cw in the table of servers, which is at the top level of a JSON or TOML file. */
  mcp?: { file: string; table: string; entry(server: McpServer): object };
  hooks?: HookLists | HookScript;
  /** The folder that holds a folder for each skill. */
  skills?: string;
  /** The Markdown file that every session reads, for an agent whose hooks cannot give the model a brief. */
  instructions?: string;
}

/** The `mcpServers` table that most agents share. */
export function mcpServers(file: string, extra: object = {}): Integration["mcp"] {
  return { file, table: "mcpServers", entry: ({ command, args }) => ({ command, args, ...extra }) };
}

const CLAUDE_EVENTS = { start: "SessionStart", prompt: "UserPromptSubmit", stop: "Stop", ask: "PermissionRequest" };

/** Claude Code's layout for hooks, which several agents have taken up. */
export function claudeStyleHooks(
  file: string,
  events: EventNames = CLAUDE_EVENTS,
  shell: keyof HookCommand = "shell",
): HookLists {
  return {
    file,
    events,
    reply: "nested-json",
    item: (event, command) => ({
      list: ["hooks", event],
      value: { hooks: [{ type: "command", command: command[shell] }] },
    }),
  };
}

/** An agent that keeps skills in `skills/` under its settings folder, as all that have them do. */
export function inFolder(folder: string, parts: Omit<Integration, "folder" | "skills">): Integration {
  return { folder, skills: join(folder, "skills"), ...parts };
}
