// Everything that the picker says. A sentence with a value in it is a function, so that a translation can reorder it.
import { formatAge, formatTime } from "../display/format";
import type { HiddenReason } from "../session/model";

const number = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ",");
const counted = (count: number, one: string, other: string): string => `${number(count)} ${count === 1 ? one : other}`;

export const strings = {
  noTerminal: "cw ui needs a terminal",
  noTerminalHint: "cw sessions prints the same list",
  pressAnyKey: "Press any key to go back to the list.",

  age: (time: number): string => formatAge(time),
  time: (time: number): string => formatTime(time),

  list: {
    allTools: "All",
    tab: (name: string, sessions: number): string => `${name} ${number(sessions)}`,
    inDirectory: (directory: string): string => `in ${directory}`,
    hiddenShown: "hidden shown",
    filterIdle: "filter by title, or by anything said or run",
    loading: "Loading…",
    reading: (percent: number): string => `Reading sessions ${percent}%`,
    searching: "Searching…",
    indexing: (percent: number): string => `Indexing ${percent}%, more may match`,
    waitingForIndex: "Waiting for another cw to finish indexing",
    sessions: (count: number): string => counted(count, "session", "sessions"),
    matches: (count: number): string => counted(count, "match", "matches"),
    matchesSoFar: (count: number): string => `${number(count)}+ matches`,
    noSessions: "No sessions yet. cw doctor shows where cw looked.",
    noMatch: "No session matches.",
    unreadable: (count: number): string => `Could not read ${counted(count, "file", "files")}; see cw doctor`,
    gone: "That session is no longer in the list.",
  },

  marks: {
    companion: "[C]",
    account: (name: string): string => `@${name}`,
    kept: "[kept]",
    unrestorable: "[unrestorable]",
    hidden: {
      subagent: "[subagent]",
      "approval-review": "[review]",
      judge: "[judge]",
      archived: "[archived]",
      "clear-leftover": "[cleared]",
      empty: "[empty]",
    } satisfies Record<HiddenReason, string>,
  },

  /** What each mark means, in the preview and under the keys. */
  legend: {
    open: "running now",
    recent: "active in the last five minutes",
    here: "started in this directory",
    kept: "deleted by its agent; cw restore brings it back",
    unrestorable: "deleted by its agent; cw can only show it or hand it off",
  },

  preview: {
    turns: (count: number): string => counted(count, "turn", "turns"),
    lastPrompt: "You",
    lastWords: "Agent",
    hit: "Match",
    summary: "Summary",
    pages: "Wiki",
    note: { fresh: "has a note", stale: "has moved on since its note" },
  },

  transcript: {
    find: "Find: ",
    hit: (at: number, count: number): string => `hit ${number(at)} of ${number(count)}`,
    hits: (count: number): string => (count === 0 ? "no hits" : counted(count, "hit", "hits")),
    position: (percent: number): string => `${percent}%`,
  },

  prompts: {
    rename: "New title: ",
    renameHint: "leave it empty for the judge to propose one",
    handoff: "Hand off to which agent? Any other key cancels.",
    noHandoffTarget: "No other agent that takes a handoff is on PATH.",
  },

  help: {
    list: "In the list",
    transcript: "In a transcript",
    movement: "Moving",
    marks: "Marks",
    close: "Any key goes back.",
    scrollOrClose: "Up and Down scroll. Esc goes back.",
  },

  keyNames: {
    enter: "Enter",
    escape: "Esc",
    tab: "Tab",
    space: "Space",
    home: "Home",
    end: "End",
    pageUp: "PgUp",
    pageDown: "PgDn",
    up: "Up",
    down: "Down",
    left: "Left",
    right: "Right",
  },
  withControl: (key: string): string => `Ctrl-${key}`,
  withShift: (key: string): string => `Shift-${key}`,

  /** What each action does, for the list of keys. */
  actions: {
    resume: "resume",
    read: "read the transcript",
    filter: "filter and search",
    leaveFilter: "leave the filter on",
    handoff: "hand off to an agent",
    writeUp: "write a note, a summary",
    rename: "rename",
    delete: "delete",
    companion: "open [C] in Companion",
    tool: "next tool, previous",
    here: "only this directory",
    hidden: "show hidden sessions",
    refresh: "refresh",
    clear: "clear the filter",
    quit: "quit",
    help: "these keys",
    back: "back",
    find: "find text",
    nextHit: "next hit",
    previousHit: "previous hit",
    up: "up",
    down: "down",
    pageUp: "a page up",
    pageDown: "a page down",
    first: "to the top",
    last: "to the end",
  },

  /** A word or two for the actions that the bottom line has room for. */
  hints: {
    resume: "resume",
    read: "read",
    filter: "search",
    toList: "to the list",
    handoff: "hand off",
    rename: "rename",
    delete: "delete",
    tool: "tool",
    here: "here",
    clear: "clear",
    quit: "quit",
    help: "keys",
    back: "back",
    find: "find",
    nextHit: "next hit",
    previousHit: "previous",
  },
};

export type Strings = typeof strings;
