/**
 * - `user` is a prompt that a person typed, which starts a turn, and `assistant` is what the agent said.
 * - `call` and `result` are a tool call and its outcome. `output` was kept outside the conversation, as in a side file.
 * - `task` is the prompt that an agent gave its subagent.
 * - `recap` is a compaction summary, and `seed` opens a handoff. Neither is searched, since they repeat other text.
 */
export type Role = "user" | "assistant" | "call" | "result" | "output" | "task" | "recap" | "seed";

export interface Message {
  role: Role;
  text: string;
  /** The time is in epoch milliseconds, or is 0 when the store records none. */
  time: number;
  /** Turns count from 1 in the order written, rewound ones included. */
  turn: number;
  /** Only a call names a tool. */
  tool?: string;
  /** A call and its result have the same id. */
  callId?: string;
  /** The action says whether a call's text is a command line, a diff (`-` and `+` lines) or a checklist. */
  action?: "shell" | "edit" | "todo";
  /** These are the files that a call edited. */
  files?: string[];
  failed?: boolean;
}

export const HIDDEN_REASONS = ["subagent", "approval-review", "judge", "archived", "clear-leftover", "empty"] as const;

export type HiddenReason = (typeof HIDDEN_REASONS)[number];

/** An origin is the session that another one continues. */
export interface Origin {
  kind: "fork" | "handoff";
  /** A fork names no tool, because it stays in its own. */
  tool?: string;
  id: string;
}

/** An overview is what a listing needs of a session. Its text is masked and on one line. */
export interface Overview {
  /** The title is empty when the session has neither a name nor a prompt. */
  title: string;
  /** The title is a name that was given, not a prompt or a generated one. */
  named: boolean;
  /** The directory is empty when the store does not record one. */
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
  /** The parent is the id of the session that started this one as its subagent. */
  parent: string | null;
  origin: Origin | null;
  /** This counts the lines and rows that could not be read. */
  skipped: number;
}

/** A source says where a session is in its agent's store, and what is known without reading it. It is plain data. */
export interface Source {
  tool: string;
  root: string;
  id: string;
  /** The path names the transcript, or the database that holds it. */
  path: string;
  /** The stamp changes whenever anything that the reader would see does. */
  stamp: number;
  /** This time is never earlier than the last message. */
  mtime: number;
  /** The size is in bytes, or a rough equivalent, and serves to share out work and show progress. */
  size: number;
  /** Some agents keep a session's name in an index of the whole store. */
  name?: string;
  /** Hints are whatever else the scan found in such indexes. They are stored unmasked, so they hold no prose. */
  hints?: Record<string, string | number | undefined>;
  /** The store lists the session but holds none of its messages. */
  withoutTranscript?: boolean;
  /** A parent is set on a subagent's run that is stored as a part of that session, and cannot be used without it. */
  parent?: string;
}

export interface Session extends Overview {
  /** The key joins tool, root and id, because two profiles may hold the same id. */
  key: string;
  tool: string;
  root: string;
  id: string;
  /** The root of its project is the main checkout of its repository, or else its directory. */
  project: string;
  /** A kept session has no source: its agent has deleted it, and the archive still holds it. */
  source: Source | null;
  /** The summary is the one that `cw summarize` kept. */
  summary?: string;
  /** Companion has an id of its own for a session that was run in it. */
  companion?: string;
  /** This swapdex account was in use when the session started. */
  account?: string;
  /** These are the ids of the session's subagent runs. */
  children: string[];
  /** A machine is named only for a session that lives on another one, and so has no source here. */
  machine?: string;
}

export interface RemoteSession extends Session {
  machine: string;
  /** This destination is known to reach the session's machine. */
  ssh?: string;
}

export function isRemote(session: Session): session is RemoteSession {
  return session.machine !== undefined;
}

/** A problem is something that could not be read. It travels beside the results, because unreadable is not empty. */
export interface Problem {
  /** The tool is the agent whose store holds the file. A file of cw's own has none, and its message names it. */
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
