// Everything that the page says. It is plain data, sent to the browser as JSON. `{name}` is a placeholder.
import type { HiddenReason } from "../session/model";

/** A form for each of the language's plural categories, in which `{count}` is the number. */
export type Plural = Partial<Record<Intl.LDMLPluralRule, string>> & { other: string };

const plural = (forms: Plural): Plural => forms;

const strings = {
  app: {
    name: "crossweave",
    windowTitle: "{page} · crossweave",
    theme: "Switch between light and dark",
    locked: "This page needs its link",
    lockedHint: "Open the link that cw web printed in your terminal. Each run has its own.",
    stopped: "cw web has stopped. Start it again, and open the link that it prints.",
    unreadable: plural({
      one: "{count} file could not be read. Run cw doctor to see why.",
      other: "{count} files could not be read. Run cw doctor to see why.",
    }),
    loading: "Loading…",
    indexing: "Indexing your sessions: {share}",
    close: "Close",
  },
  pages: { sessions: "Sessions", stats: "Stats" },
  counts: {
    sessions: plural({ one: "{count} session", other: "{count} sessions" }),
    turns: plural({ one: "{count} turn", other: "{count} turns" }),
    lines: plural({ one: "{count} line", other: "{count} lines" }),
    edits: plural({ one: "{count} edit", other: "{count} edits" }),
  },
  filters: {
    search: "Search every conversation",
    project: "Project",
    allProjects: "All projects",
    noProject: "No directory",
    tool: "Tool",
    allTools: "All tools",
    date: "Date",
    anyTime: "Any time",
    today: "Today",
    lastDays: plural({ one: "Last {count} day", other: "Last {count} days" }),
    range: "Date range",
    since: "From",
    until: "To",
    clear: "Clear search and filters",
  },
  list: {
    exact: "Exact matches",
    words: "Word matches",
    empty: "No sessions yet",
    emptyHint: "Talk to a coding agent and its sessions appear here. cw doctor shows where cw looks.",
    noMatch: "No session matches",
    choose: "Choose a session",
    chooseHint: "Read it here, then copy a command to pick it up again in any agent.",
  },
  marks: {
    open: "running",
    recent: "active",
    kept: "kept",
    subagent: "subagent",
    "approval-review": "approval review",
    judge: "judge run",
    archived: "archived",
    "clear-leftover": "cleared",
    empty: "empty",
  } satisfies Record<HiddenReason | "open" | "recent" | "kept", string>,
  transcript: {
    back: "Back to sessions",
    failedToOpen: "This session cannot be shown",
    user: "You",
    task: "Task from the parent agent",
    recap: "Recap of earlier turns",
    seed: "Handoff",
    output: "Output",
    failed: "failed",
    done: "Done",
    pending: "Not done",
    showAll: "Show all",
    turn: "Turn {number}",
    outline: "Outline",
    showContents: "Outline, files and commands",
    files: "Files touched",
    find: "Find in session",
    position: "{at} of {total}",
    notFound: "No match",
    previous: "Previous match",
    next: "Next match",
  },
  commands: {
    resume: "Resume",
    restore: "Restore",
    handoff: "Continue in",
    copy: "Copy the command",
    copied: "Copied",
  },
  stats: {
    sessions: "Sessions",
    turns: "Turns",
    projects: "Projects",
    activeDays: "Active days",
    byDay: "Activity by day",
    byTool: "By tool",
    byProject: "By project",
    dayBar: plural({ one: "{day}: {count} session", other: "{day}: {count} sessions" }),
    moreProjects: plural({ one: "{count} more project", other: "{count} more projects" }),
  },
  keys: {
    title: "Keyboard shortcuts",
    search: "Search every conversation",
    move: "Next or previous session",
    open: "Open it",
    back: "Back to the list",
    turn: "Previous or next turn",
    ends: "Start or end of the session",
    find: "Find in the session",
    hit: "Next or previous match",
    unfold: "Unfold or fold tool output",
    copy: "Copy the resume command",
    page: "Switch page",
    theme: "Light or dark",
  },
};

export type Strings = typeof strings;

export interface Language {
  /** A BCP 47 tag, for `Intl`. */
  locale: string;
  strings: Strings;
}

export const english: Language = { locale: "en", strings };
