// What the server sends to the page. Times are epoch milliseconds. The browser's code is checked against this file, so
// it imports nothing that needs Bun.

import type { HiddenReason, Message, Problem } from "../../session/model";
import type { RailFacts } from "../display/rail";
import type { Tree } from "./view/tree";

/** A transcript travels, and is drawn, in chunks of this many entries. */
export const CHUNK_ENTRIES = 40;

export interface Tool {
  name: string;
  label: string;
  /** Which of the style sheet's colours it has. */
  hue: number;
}

export type Mark = HiddenReason | "open" | "recent" | "kept";

export interface SessionFacts {
  tool: Tool;
  title: string;
  /** From `cw summarize`. */
  summary?: string;
  project: string;
  /** Written from `~`. */
  directory: string;
  branch: string | null;
  model: string | null;
  turns: number;
  updated: number;
  marks: Mark[];
  /** It was run through Companion. */
  companion: boolean;
  /** From swapdex. */
  account?: string;
}

export interface Row extends SessionFacts {
  address: Address;
  /** Where it left off, or the snippet of a search hit. */
  detail: string;
  highlights: [start: number, end: number][];
  match?: "exact" | "words";
}

export interface Listing {
  rows: Row[];
  more: boolean;
  problems: Problem[];
}

export interface Speech {
  role: "user" | "assistant" | "task" | "recap" | "seed";
  time: number;
  body: Tree[];
}

export interface ToolUse extends Pick<Message, "tool" | "action" | "failed"> {
  role: "tool";
  files: string[];
  input: string;
  output: string;
  /** Counted before any clipping. */
  lines: { added: number; removed: number; output: number };
}

/** A message, or a tool call with its result. */
export type TranscriptEntry = (Speech | ToolUse) & {
  at: number;
  turn: number;
  /** The agent's first entry since someone else spoke. */
  opensReply: boolean;
  clipped: boolean;
};

export interface Contents {
  /** `at` is the entry to go to. */
  turns: { at: number; prompt: string }[];
  files: { at: number; path: string; edits: number }[];
}

export interface Commands {
  reopen?: { kind: "resume" | "restore"; command: string };
  handoffs: { tool: Tool; command: string }[];
}

export interface SessionDetail {
  facts: SessionFacts;
  contents: Contents;
  commands: Commands;
  entries: number;
}

export interface Matches {
  /** The source of a case-blind regular expression. */
  pattern: string;
  entries: number[];
}

export interface Count {
  sessions: number;
  turns: number;
}

export interface Activity extends Count {
  tools: (Count & { tool: Tool })[];
  /** A label is the project's name, or its path where two have one name. */
  projects: (Count & { root: string; label: string })[];
  days: (Count & { day: string; tools: Record<string, number> })[];
}

export interface RailWorktree extends RailFacts {
  name: string;
  branch: string;
  base: string;
  port: number;
  since: number;
  reasons: string[];
  session: { address: Address; tool: Tool; title: string } | null;
  /** To copy: the page itself runs nothing. */
  commands: string[];
}

export interface RailProject {
  name: string;
  directory: string;
  worktrees: RailWorktree[];
}

/** `cost` is in US dollars, and null where no agent recorded any. */
export type TokenCount = Record<"total" | "input" | "output" | "cacheRead" | "cacheWrite", number> & {
  cost: number | null;
};

export interface Spending extends TokenCount {
  tools: (TokenCount & { tool: Tool })[];
  models: (TokenCount & { model: string })[];
  projects: (TokenCount & { root: string; label: string })[];
  days: (TokenCount & { day: string; tools: Record<string, number> })[];
}

/** Names a session. `root` is given only for one outside its agent's first store. */
export type Address = { tool: string; id: string; root?: string };

/** `since` and `until` are written as on the command line. */
export type Filters = Partial<Record<"project" | "cwd" | "tool" | "since" | "until" | "branch", string>>;

/** Each route under `/api/`, with its query and its reply. */
export interface Api {
  token: { query: object; reply: string };
  /** The share that is indexed, or null when nothing is being indexed. */
  progress: { query: object; reply: number | null };
  sessions: { query: Filters & { q?: string; from?: number }; reply: Listing };
  activity: { query: Filters; reply: Activity };
  /** The same with tokens, which wait for the index. */
  stats: { query: Filters; reply: Activity & { tokens: Spending } };
  rail: { query: object; reply: RailProject[] };
  session: { query: Address; reply: SessionDetail };
  chunk: { query: Address & { chunk: number }; reply: TranscriptEntry[] };
  /** One entry, unclipped. */
  entry: { query: Address & { at: number }; reply: TranscriptEntry };
  matches: { query: Address & { q: string }; reply: Matches };
}
