/**
 * - `user` is a prompt that a person typed, which starts a turn, and `assistant` is what the agent said.
 * - `call` and `result` are a tool call and its outcome. `output` was kept outside the conversation, as in a side file.
 * - `task` is the prompt that an agent gave its subagent.
 * - `recap` is a compaction summary, and `seed` opens a handoff. Neither is searched, since they repeat other text.
 */
export type Role = "user" | "assistant" | "call" | "result" | "output" | "task" | "recap" | "seed";

/**
 * A kind narrows a role, so that whoever knows only the roles still reads every message rightly.
 * - An `assistant` message may be a `plan` that the agent proposed, or a `question` with its options.
 * - A `user` message may be an `answer` to a question, `feedback` on a call or plan that was refused or for a
 *   compaction, or the `verdict` on a plan. None of these starts a turn.
 * - A `result` may be what a `subagent` found, and an `output` may be a `stop`, which says why the agent broke off.
 */
export const MESSAGE_KINDS = ["plan", "question", "answer", "feedback", "verdict", "subagent", "stop"] as const;

export type MessageKind = (typeof MESSAGE_KINDS)[number];

export const STOP_REASONS = ["rate-limit", "error", "interrupted"] as const;

export type StopReason = (typeof STOP_REASONS)[number];

export const MEDIA_TYPE = /^image\/[\w.+-]{1,40}$/;

/** A mark stands for an image. A message holds no image data: `readImages` fetches it from the agent's records. */
export interface ImageMark {
  /** Images count from 1 through the session. */
  number: number;
  mediaType?: string;
  /** The size is missing when the transcript only refers to the image. */
  bytes?: number;
}

export interface Message {
  role: Role;
  kind?: MessageKind;
  text: string;
  /** The time is in epoch milliseconds, or is 0 when the store records none. */
  time: number;
  /** Turns count from 1 in the order written, rewound ones included. */
  turn: number;
  /** A prompt names the turn that it follows when that is not the one written before it, as after a rewind. */
  follows?: number;
  /** The archive numbers a session's messages from 0 in the order written, on every branch. */
  seq?: number;
  /** Only a call names a tool. */
  tool?: string;
  /** A call, plan or question has the same id as each message that responds to it. */
  callId?: string;
  /**
   * The action says whether a call's text is a command line, a diff (`-` and `+` lines) or the whole task list as it
   * now stands, with an item on each line that opens with `- [ ]`, `- [x]` or, if it was cancelled, `- [-]`. Where a
   * call changes a single task, its result is the list.
   */
  action?: "shell" | "edit" | "todo";
  /** These are the files that a call edited. */
  files?: string[];
  failed?: boolean;
  /** A verdict says whether the latest plan was approved. A plan with no verdict after it is still undecided. */
  approved?: boolean;
  /** Only a stop has a reason. */
  reason?: StopReason;
  /** These images came with a prompt or a result. */
  images?: ImageMark[];
}

export const HIDDEN_REASONS = [
  "subagent",
  "approval-review",
  "judge",
  "archived",
  "clear-leftover",
  "empty",
  "prompts-only",
] as const;

export type HiddenReason = (typeof HIDDEN_REASONS)[number];

export function isWordless({ hidden }: Pick<Overview, "hidden">): boolean {
  return hidden === "empty" || hidden === "clear-leftover";
}

/** An origin is the session that another one continues. */
export interface Origin {
  kind: "fork" | "handoff";
  /** A fork names no tool, because it stays in its own. */
  tool?: string;
  id: string;
  /** A handoff brought this many of the session's turns with it. */
  turns?: number;
  /** A handoff was written at this time. */
  time?: number;
}

/** A topic is what a row shows in place of a title that is only a prompt. */
export interface Topic {
  /** The text is the prompt with no Markdown, and with its links, paths and hashes shortened. */
  text: string;
  /** A clue follows a text that says little, or that another row shares. */
  clue?: string;
  /** These are all the words that could tell the session from others, best first. */
  clues: string[];
}

/** The stage says how far the agent got with the user's last prompt. */
export type Stage = "unanswered" | "working" | "asking" | "proposing" | "replied";

/** An ending is where a session was left. */
export interface Ending {
  stage: Stage;
  /** The agent broke off for this reason, and has done nothing since. */
  stop?: StopReason;
  /** These are the open items of its latest task list. They are missing if it has kept no list. */
  todos?: string[];
}

/** An overview is what a listing needs of a session. Its text is masked and on one line. */
export interface Overview {
  /** The title is empty when the session has neither a name nor a prompt. */
  title: string;
  /** The title is a name that was given, not a prompt or a generated one. */
  named: boolean;
  /** A name from the user or the agent has no topic, and is shown as it is. */
  topic?: Topic | null;
  /** The directory is empty when the store does not record one. */
  cwd: string;
  branch: string | null;
  model: string | null;
  turns: number;
  firstPrompt: string | null;
  lastPrompt: string | null;
  lastWords: string | null;
  /** These are the last words without Markdown. An overview that cw 0.1.0 stored lacks them. */
  plainWords?: string;
  /** There is no ending when the agent has replied and has kept no task list. */
  ending?: Ending;
  started: number;
  updated: number;
  hidden: HiddenReason | null;
  /** The parent is the id of the session that started this one as its subagent. */
  parent: string | null;
  origin: Origin | null;
  /** This counts the lines and rows that could not be read. */
  skipped: number;
  /** This counts the records and items of each kind that the reader does not know. */
  unknownKinds?: Record<string, number>;
  /** This is the last permission mode that the store records, in the agent's own words. */
  permissionMode?: string;
  /** A script or an SDK started the session, and the store shows no prompt that was typed on the agent's screen. */
  scripted?: boolean;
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
  /** The path names a prompt history, which other sessions share. Such a source never leaves the catalog. */
  promptsOnly?: boolean;
  /** The path names another machine's transcript, as `cw sync` brought it. Such a source never leaves the catalog. */
  synced?: boolean;
  /** A parent is set on a subagent's run that is stored as a part of that session, and cannot be used without it. */
  parent?: string;
}

/** This says where a session is open. */
export interface Running {
  pid: number;
  /** The terminal is named as `ps` names it, such as `pts/3`. */
  terminal?: string;
  /** A server holds the session for any number of screens, so that a second one does not split it. */
  shared?: true;
}

export interface Session extends Overview {
  /** The key joins tool, root and id, because two profiles may hold the same id. */
  key: string;
  tool: string;
  root: string;
  id: string;
  /** The root of its project is the main checkout of its repository, or else its directory. */
  project: string;
  /** This was its project when it was last read, which is known without a look at the disk. */
  recordedProject?: string;
  /** A kept session has no source: its agent has deleted it, and the archive still holds it. */
  source: Source | null;
  /** The summary is the one that `cw summarize` kept. */
  summary?: string;
  /** Companion has an id of its own for a session that was run in it. */
  companion?: string;
  /** This swapdex account was in use when the session started. */
  account?: string;
  /** The session was open when it was listed. */
  running?: Running;
  /** These are the ids of the session's subagent runs. */
  children: string[];
  /** This is the id of the first session of its thread, which is its own if it continues no other. */
  thread?: string;
  /** This is the id of the session that continues this one. */
  continuedIn?: string;
  /** The thread went through these agents to get here. It is missing until the thread has changed agents. */
  route?: string[];
  /** The user has put its thread at the top of tables. */
  pinned?: boolean;
  /** The user has taken it out of tables. */
  hiddenByUser?: boolean;
  /** A machine is named only for a session that lives on another one, and so has no source here. */
  machine?: string;
  /** A listing of several machines says this of a session that differs from its copy on another. */
  standing?: Standing;
}

export interface Standing {
  /** A session has `diverged` when it and its copy have both gone on since one was pulled from the other. */
  state: "ahead" | "behind" | "diverged";
  machine: string;
}

/** A lineage places a session among the copies of one conversation. */
export interface Lineage {
  /** This is the id that the conversation had before it was ever copied. */
  first: string;
  /** The conversation had reached this time when it was pulled. It is 0 for a session that was not pulled. */
  base: number;
  /** The conversation has reached this time. */
  end: number;
}

export interface RemoteSession extends Session {
  machine: string;
  /** This destination is known to reach the session's machine. */
  ssh?: string;
  /** Only a copy of another session has a lineage of its own. */
  lineage?: Lineage;
}

export const CLUE_MARK = " · ";

/** Gives the whole of what a row says that a session is about. */
export function topicText({ title, topic }: Pick<Overview, "title" | "topic">): string {
  return topic?.clue ? topic.text + CLUE_MARK + topic.clue : (topic?.text ?? title);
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

/** A subagent's task starts the turn of its run. */
export function startsTurn({ role, kind }: Pick<Message, "role" | "kind">): boolean {
  return (role === "user" && !kind) || role === "task";
}

/** What an agent saved in a side file has no place in the conversation. */
export function isFromSideFile({ role, kind, time, turn }: Message): boolean {
  return role === "output" && !kind && time === 0 && turn === 0;
}

/** The user's own words are their prompts, answers and feedback. */
export function isUsersWords({ role, kind }: Pick<Message, "role" | "kind">): boolean {
  return role === "user" && kind !== "verdict";
}

/** A label is the narrowest name for what a message is, by which each interface heads it. */
export type Label = Role | Exclude<MessageKind, "verdict" | "stop"> | "approved" | "rejected" | StopReason;

export function labelOf({ role, kind, approved, reason = "error" }: Message): Label {
  if (kind === "verdict") return approved ? "approved" : "rejected";
  return kind === "stop" ? reason : (kind ?? role);
}
