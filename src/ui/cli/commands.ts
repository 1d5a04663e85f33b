import { type CommandEntry, CommandTable } from "./command";

type Row = [
  name: string,
  summary: string,
  load: CommandEntry["load"],
  traits?: Pick<CommandEntry, "followsReference" | "internal">,
];

function group(title: CommandEntry["group"], rows: Row[]): CommandEntry[] {
  return rows.map(([name, summary, load, traits]) => ({ name, group: title, summary, load, ...traits }));
}

// biome-ignore format: a line for each command
const ENTRIES: CommandEntry[] = [
  ...group("Find", [
    ["sessions", "list recent sessions from every agent", async () => (await import("./find/sessions")).sessions],
    ["list", "the same as sessions", async () => (await import("./find/sessions")).sessions],
    ["full", "list every session", async () => (await import("./find/sessions")).full],
    ["search", "find sessions by what was said or run in them", async () => (await import("./find/search")).search],
    ["show", "read a session", async () => (await import("./find/show")).show, { followsReference: true }],
    ["stats", "count sessions and tokens", async () => (await import("./find/stats")).stats],
    ["trace", "list the sessions that edited a file", async () => (await import("./provenance/trace")).trace],
    ["blame", "show which session wrote each line of a file", async () => (await import("./provenance/blame")).blame],
    ["ui", "pick, search and read sessions in the terminal", async () => (await import("./picker")).ui],
    ["web", "browse, search and read sessions in a browser", async () => (await import("./web")).web],
    ["cb", "list the sessions of CodeBuddy's CLI, VS Code extension and desktop app", async () => (await import("./cb/listing")).sessions],
    ["cb sessions", "the same as cb", async () => (await import("./cb/listing")).sessions],
    ["cb full", "list every CodeBuddy session", async () => (await import("./cb/listing")).full],
    ["cb resume", "reopen a CodeBuddy session, or carry it into another client", async () => (await import("./cb/resume")).resume],
  ]),
  ...group("Continue", [
    ["resume", "reopen a session in its own agent", async () => (await import("./continue/resume")).resume],
    ["handoff", "carry a session into another agent", async () => (await import("./continue/resume")).handoff],
    ["migrate", "make a session resumable from a moved project", async () => (await import("./continue/migrate")).migrate],
    ["context", "print a project's newest notes, for a new session", async () => (await import("./remember/context")).context],
    ["load", "print a project's rules and recent sessions, for an agent to read", async () => (await import("./agents/load")).load],
    ["guardrails", "print a project's instruction files", async () => (await import("./agents/load")).guardrails],
  ]),
  ...group("Tidy", [
    ["rename", "give a session a better title", async () => (await import("./tidy/rename")).rename, { followsReference: true }],
    ["delete", "move sessions to the trash", async () => (await import("./tidy/cleanup")).remove, { followsReference: true }],
    ["restore", "bring back a deleted session", async () => (await import("./tidy/restore")).restore],
    ["forget", "erase all that cw holds of a session", async () => (await import("./tidy/forget")).forget],
    ["cleanup", "move empty sessions to the trash, and show what cw's data occupies", async () => (await import("./tidy/cleanup")).cleanup],
  ]),
  ...group("Remember", [
    ["note", "write sessions up as notes in your vault", async () => (await import("./remember/note")).note, { followsReference: true }],
    ["wiki", "write a page on one topic, from every session about it", async () => (await import("./remember/wiki")).wiki],
    ["summarize", "keep a sentence or two about sessions", async () => (await import("./remember/summarize")).summarize],
    ["memory status", "show what is remembered for this project", async () => (await import("./agents/memory")).status],
    ["memory search", "find memories, hottest first", async () => (await import("./agents/memory")).search],
    ["memory save", "keep a fact for every agent", async () => (await import("./agents/memory")).save],
    ["memory forget", "erase memories", async () => (await import("./agents/memory")).forget],
    ["memory extract", "have a judge draw memories from sessions", async () => (await import("./agents/extraction")).extract],
    ["memory enable", "extract memories in the background", async () => (await import("./agents/extraction")).enable],
    ["memory disable", "stop extracting in the background", async () => (await import("./agents/extraction")).disable],
  ]),
  ...group("Machines", [
    ["machines", "show the machines that cw can see", async () => (await import("./machines/overview")).machines],
    ["machines update", "run cw update on every machine", async () => (await import("./machines/upkeep")).update],
    ["machines install", "put cw on a host over ssh", async () => (await import("./machines/upkeep")).install],
    ["pull", "bring a session from another machine", async () => (await import("./machines/pull")).pull],
    ["export", "write conversations to a qa.jsonl", async () => (await import("./machines/corpus")).exportCommand],
    ["import", "add the conversations in a qa.jsonl", async () => (await import("./machines/corpus")).importCommand],
    ["sync", "copy masked transcripts to or from an rclone remote", async () => (await import("./machines/sync")).sync],
    ["peer", "answer another machine's cw", async () => (await import("./machines/peer")).peer, { internal: true }],
  ]),
  ...group("For agents", [
    ["mcp", "serve sessions and memories to an agent over stdio", async () => (await import("./agents/mcp")).mcp],
    ["setup", "give your agents cw's MCP server, hooks and skill", async () => (await import("./agents/setup")).setup],
    ["uninstall", "take back what cw setup added to your agents", async () => (await import("./agents/setup")).uninstall],
    ["hooks install", "give an agent cw's hooks alone", async () => (await import("./agents/setup")).installHooks],
    ["hooks uninstall", "take cw's hooks out of an agent", async () => (await import("./agents/setup")).uninstallHooks],
    ["hooks run", "what the installed hooks call", async () => (await import("./agents/hook")).hook, { internal: true }],
    ["notify", "tell cw, from an agent's hook, that a turn started, ended or asks", async () => (await import("./worktrees/notify")).notifyCommand],
  ]),
  ...group("Worktrees", [
    ["work new", "make a branch and a worktree, and open a shell there", async () => (await import("./worktrees/open")).create],
    ["work open", "go back to a worktree's shell", async () => (await import("./worktrees/open")).open],
    ["work list", "show what every worktree is doing, and whether it can land", async () => (await import("./worktrees/list")).list],
    ["work diff", "show what a worktree would land, with its uncommitted work", async () => (await import("./worktrees/inspect")).diff],
    ["work path", "print a worktree's folder", async () => (await import("./worktrees/inspect")).path],
    ["work update", "merge a worktree's base into it, and hand any conflict to its agent", async () => (await import("./worktrees/update")).update],
    ["work rm", "remove worktrees whose work has landed", async () => (await import("./worktrees/remove")).remove],
    ["work start", "start an agent on the task that cw work new left for it", async () => (await import("./worktrees/open")).start, { internal: true }],
    ["work watch", "follow what a worktree's pane prints", async () => (await import("./worktrees/notify")).watch, { internal: true }],
    ["check", "run the project's tests in a worktree, and record the verdict", async () => (await import("./worktrees/check")).check],
    ["overlap", "name the files that two worktrees both touch", async () => (await import("./worktrees/converge")).overlap],
    ["converge", "the same as converge status", async () => (await import("./worktrees/converge")).status],
    ["converge status", "trial-merge every worktree, and give an order to land them in", async () => (await import("./worktrees/converge")).status],
    ["land", "merge worktrees into their base, if the result passes the check", async () => (await import("./worktrees/land")).landCommand],
    ["checkpoint list", "list each turn's prompt, changed files and snapshots", async () => (await import("./worktrees/checkpoint")).list],
    ["checkpoint diff", "show what has changed since a checkpoint", async () => (await import("./worktrees/checkpoint")).diff],
    ["checkpoint restore", "put a worktree's files back as they were at a checkpoint", async () => (await import("./worktrees/checkpoint")).restore],
    ["checkpoint undo", "take back what the last turn changed", async () => (await import("./worktrees/checkpoint")).undo],
    ["checkpoint save", "take a checkpoint now", async () => (await import("./worktrees/checkpoint")).save],
  ]),
  ...group("Upkeep", [
    ["config trust", "allow the commands that this repository names", async () => (await import("./worktrees/trust")).trustCommand],
    ["doctor", "check that every store can be read", async () => (await import("./upkeep/doctor")).doctor],
    ["scan", "show which stores exist, without reading any transcript", async () => (await import("./upkeep/scan")).scan],
    ["index", "bring the archive and the search index up to date", async () => (await import("./upkeep/index-command")).index],
    ["config", "show where cw keeps and looks for things, and its settings", async () => (await import("./upkeep/config")).config],
    ["config get", "print one setting", async () => (await import("./upkeep/config")).get],
    ["config set", "change one setting", async () => (await import("./upkeep/config")).set],
    ["config unset", "put one setting back to its default", async () => (await import("./upkeep/config")).unset],
    ["update", "update cw, the agents, or both", async () => (await import("./install/update")).update],
    ["self-install", "copy this binary into ~/.local/bin as cw, cx, crossweave and cb", async () => (await import("./install/names")).selfInstallCommand, { internal: true }],
    ["alias add", "give cw another name", async () => (await import("./install/names")).aliasAdd],
    ["alias list", "list the names you gave cw", async () => (await import("./install/names")).aliasList],
    ["alias remove", "take a name back", async () => (await import("./install/names")).aliasRemove],
    ["completions", "print a shell's tab-completion script", async () => (await import("./install/completions")).completions],
  ]),
];

/** Routing, help, completions and the reference all derive from this table. */
export const commands = new CommandTable(ENTRIES, {
  name: "sessions",
  group: "Find",
  summary: "list recent sessions",
  load: async () => (await import("./find/sessions")).bare,
});
