// This is what the server sends to the page. Times are epoch milliseconds. The browser's code is checked against this
// file, so it imports nothing that needs Bun.

import type { Obstacle, Step } from "../../features/worktrees/obstacle";
import type { HiddenReason, ImageMark, Label, Message, Problem } from "../../session/model";
import type { CostFigures } from "../display/cost";
import type { HitMark } from "../display/hits";
import type { Quoted } from "../display/obstacles";
import type { RailFacts } from "../display/rail";
import type { Tree } from "./view/tree";

/** A transcript travels, and is drawn, in chunks of this many entries. */
export const CHUNK_ENTRIES = 40;

export interface Tool {
  name: string;
  label: string;
  /** The hue is the number of one of the style sheet's colours, and a shade of it. */
  hue: string;
}

export type Mark = HiddenReason | "open" | "recent" | "kept";

export interface SessionFacts {
  tool: Tool;
  /** The session's thread came through these agents before its own. */
  cameThrough: Tool[];
  title: string;
  /** A row shows the topic in place of the title. */
  topic: string;
  /** The summary comes from `cw summarize`. */
  summary?: string;
  project: string;
  /** The directory is written from `~`. */
  directory: string;
  branch: string | null;
  model: string | null;
  turns: number;
  updated: number;
  marks: Mark[];
  companion: boolean;
  /** The account comes from swapdex. */
  account?: string;
  /** Only a session that is open has its cost worked out. */
  cost?: CostFigures;
}

/** A spot is an offset in the message with a number, and the text to mark there and elsewhere. */
export type Spot = { message: number; start: number; find: string };

export interface Row extends SessionFacts {
  address: Address;
  /** The detail is where the session left off, or the snippet of a search hit. */
  detail: string;
  highlights: [start: number, end: number][];
  pinned?: boolean;
  match?: "exact" | "words";
  /** A hit opens here, in the run and on the branch that the address names. */
  spot?: Spot;
  hitMarks?: HitMark[];
}

export interface Listing {
  rows: Row[];
  more: boolean;
  /** Sessions that are still being indexed were not searched. */
  isPartial: boolean;
  problems: Problem[];
  corrections: [typed: string, searched: string][];
}

export interface Speech {
  role: "user" | "assistant" | "task" | "recap" | "seed";
  time: number;
  body: Tree[];
}

export interface ToolUse extends Pick<Message, "tool" | "action" | "failed"> {
  role: "tool";
  files: string[];
  /** The subject is the line that stands for a use that is folded. */
  subject: string;
  input: string;
  output: string;
  /** A call that changes one task is answered with the whole list. */
  outputIsList?: boolean;
  /** The lines are counted before any clipping. */
  lines: { added: number; removed: number; output: number };
}

/** A `TranscriptEntry` is a message, or a tool call with its result. */
export type TranscriptEntry = (Speech | ToolUse) & {
  at: number;
  turn: number;
  /** A call that has its result is labelled as that is, and has its images. */
  label: Label;
  images?: ImageMark[];
  /** The agent's first entry since someone else spoke opens a reply. */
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

/** A relative is another session of the thread, a subagent's run or another branch. */
export interface Relative {
  kind: "thread" | "runs" | "branches";
  address: Address;
  title: string;
  isShown?: boolean;
}

export interface SessionDetail {
  facts: SessionFacts;
  contents: Contents;
  commands: Commands;
  relatives: Relative[];
  entries: number;
  /** Each chunk has a digest, which changes when its entries do. */
  chunks: string[];
  /** A subagent's run that was opened from a hit is under the session with this title. */
  parentTitle?: string;
}

export interface Matches {
  /** `pattern` is the source of a case-blind regular expression. */
  pattern: string;
  entries: [at: number, matches: number][];
  /** The spot that was asked for is in this entry, after so many matches in it. */
  spot?: { at: number; skipped: number };
}

export interface Pulse {
  /** The version changes whenever anything that the page shows may have. */
  version: string;
  /** `progress` is the share that is indexed, or null when nothing is being indexed. */
  progress: number | null;
}

/** These are what the filters' menus offer. */
export interface Choices {
  tools: Tool[];
  projects: { root: string; label: string }[];
}

export interface Count {
  sessions: number;
  turns: number;
}

export interface Activity extends Count {
  tools: (Count & { tool: Tool })[];
  /** A label is the project's name, or as much of its path as tells it from others of that name. */
  projects: (Count & { root: string; label: string })[];
  days: (Count & { day: string; tools: Record<string, number> })[];
}

export interface RailWorktree extends RailFacts {
  name: string;
  branch: string;
  base: string;
  port: number;
  since: number;
  /** The reference names the worktree to the `changes` route. */
  reference: string;
  quoted: Quoted;
  obstacles: Obstacle[];
  session: { address: Address; tool: Tool; title: string } | null;
  /** The steps are commands for the user to copy: the page itself runs nothing. */
  steps: Step[];
}

/** `Changes` is what a worktree would land, as a masked patch for each file. */
export interface Changes {
  files: { path: string; uncommitted: boolean; patch: string }[];
  /** Files, or the ends of long patches, were left out. */
  clipped: boolean;
}

export interface RailProject {
  name: string;
  directory: string;
  worktrees: RailWorktree[];
}

export type TokenCount = Record<"total" | "input" | "output" | "cacheRead" | "cacheWrite", number> & CostFigures;

export interface Spending extends TokenCount {
  tools: (TokenCount & { tool: Tool })[];
  models: (TokenCount & { model: string })[];
  projects: (TokenCount & { root: string; label: string })[];
  days: (TokenCount & { day: string; tools: Record<string, number> })[];
}

/**
 * Names a session. `root` is given only for one outside its agent's first store. With `run` or `branch`, that part
 * of it is read.
 */
export type Address = { tool: string; id: string; root?: string; run?: string; branch?: string };

/** `since` and `until` are written as on the command line. */
export type Filters = Partial<Record<"project" | "cwd" | "tool" | "since" | "until" | "branch", string>>;

/** `only` is `exact`, or the part of each session to look in. */
export type Search = { q?: string; only?: string };

/**
 * A chart's bar leads to just what it counted, with no thread folded. `counted` is `sessions`, or `tokens` for those
 * that used any within the filters' times, on a `model` if one is named.
 */
export type Counted = { counted?: string; model?: string };

/** An `Api` lists each route under `/api/`, with its query and its reply. */
export interface Api {
  token: { query: object; reply: string };
  pulse: { query: object; reply: Pulse };
  /** With `hurry`, a search that would wait for the index gives what there is so far. */
  sessions: { query: Filters & Search & Counted & { limit?: number; hurry?: true }; reply: Listing };
  choices: { query: object; reply: Choices };
  /** Stats wait for the index. Their days are those of the time zone that is named. */
  stats: { query: Filters & { zone?: string }; reply: Activity & { tokens: Spending } };
  rail: { query: object; reply: RailProject[] };
  changes: { query: { worktree: string }; reply: Changes };
  session: { query: Address; reply: SessionDetail };
  chunk: { query: Address & { chunk: number }; reply: TranscriptEntry[] };
  /** This route gives one entry, unclipped. */
  entry: { query: Address & { at: number }; reply: TranscriptEntry };
  matches: { query: Address & { q: string } & Partial<Omit<Spot, "find">>; reply: Matches };
}
