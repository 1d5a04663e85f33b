/**
 * - `user`: a prompt that a person typed, which starts a turn. `assistant`: what the agent said.
 * - `call`, `result`: a tool call and its outcome. `output`: output kept outside the conversation, as in a side file.
 * - `task`: the prompt that an agent gave its subagent.
 * - `recap`: a compaction summary. `seed`: the opening of a handoff. Neither is searched: they repeat other text.
 */
export type Role = "user" | "assistant" | "call" | "result" | "output" | "task" | "recap" | "seed";

export interface Message {
  role: Role;
  text: string;
  /** Epoch milliseconds; 0 when the store records none. */
  time: number;
  /** Which prompt this follows, counting from 1 in the order written, rewound prompts included. */
  turn: number;
  /** The tool's name, on a call. */
  tool?: string;
  /** Joins a call to its result. */
  callId?: string;
  /** What a call's text is: a command line, a diff (`-` and `+` lines), or a checklist. */
  action?: "shell" | "edit" | "todo";
  /** The files that a call edited. */
  files?: string[];
  failed?: boolean;
}

export const HIDDEN_REASONS = ["subagent", "approval-review", "judge", "archived", "clear-leftover", "empty"] as const;

export type HiddenReason = (typeof HIDDEN_REASONS)[number];

/** The session that this one continues. */
export interface Origin {
  kind: "fork" | "handoff";
  /** Missing for a fork, which stays in its own tool. */
  tool?: string;
  id: string;
}

/** What a listing needs of a session. Its text is masked and on one line. */
export interface Overview {
  /** Empty when the session has neither a name nor a prompt. */
  title: string;
  /** The title is a name that was given, not a prompt or a generated one. */
  named: boolean;
  /** Empty when the store does not say. */
  cwd: string;
  branch: string | null;
  model: string | null;
  turns: number;
  firstPrompt: string | null;
  lastPrompt: string | null;
  lastWords: string | null;
  started: number;
  updated: number;
  hidden: HiddenReason | null;
  /** The id of the session that started this one as its subagent. */
  parent: string | null;
  origin: Origin | null;
  /** Lines that could not be read. */
  skipped: number;
}

/** Where a session is in its agent's store, as far as can be told without reading it. Plain data. */
export interface Source {
  tool: string;
  root: string;
  id: string;
  /** The transcript, or the database that holds it. */
  path: string;
  /** Changes whenever anything that the reader would see does. */
  stamp: number;
  /** No earlier than the last message. */
  mtime: number;
  /** Bytes, or a rough equivalent, for sharing out work and showing progress. */
  size: number;
  /** A name kept in an index of the whole store. */
  name?: string;
  /** Whatever else the adapter found in such indexes and its reader needs. It is stored unmasked, so holds no prose. */
  hints?: Record<string, string | number | undefined>;
  /** The store lists it and holds none of its messages. */
  withoutTranscript?: boolean;
  /** Set on a subagent's run whose place in the store says whose it is. */
  parent?: string;
}

export interface Session extends Overview {
  /** Tool, root and id together: two profiles may hold the same id. */
  key: string;
  tool: string;
  root: string;
  id: string;
  /** Null for a kept session: one that its agent has deleted and the archive still holds. */
  source: Source | null;
  /** What `cw summarize` kept. */
  summary?: string;
  /** Companion's id for it, if it was run there. */
  companion?: string;
  /** The swapdex account that was in use when it started. */
  account?: string;
  /** The ids of its subagent runs, once `withChildren` has looked for them. */
  children?: string[];
  /** Set on a session that lives on another machine, which has no source here. */
  machine?: string;
}

export interface RemoteSession extends Session {
  machine: string;
  /** The destination that is known to reach its machine. */
  ssh?: string;
}

export function isRemote(session: Session): session is RemoteSession {
  return session.machine !== undefined;
}

/** Something that could not be read. It travels beside the results, because unreadable is not empty. */
export interface Problem {
  /** The agent whose store holds the file. A file of cw's own has none, and its message names it. */
  tool?: string;
  path: string;
  message: string;
}

export function isDialogue({ role }: Pick<Message, "role">): boolean {
  return role === "user" || role === "assistant" || role === "recap" || role === "seed";
}

export function isSearchable({ role }: Pick<Message, "role">): boolean {
  return role !== "recap" && role !== "seed";
}
