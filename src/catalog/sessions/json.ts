import { type HiddenReason, type Message, type Session, topicText } from "../../session/model";
import type { Hit, JudgedHit } from "../search/search";

/** The public shape of a session. Fields may be added; none is renamed or removed. */
export interface SessionJson {
  tool: string;
  id: string;
  title: string;
  /** What a table shows in place of the title. */
  topic: string;
  cwd: string;
  turns: number;
  lastWords: string | null;
  updated: string;
  hidden: HiddenReason | null;
  kept: boolean;
  /** Only on a session that lives on another machine. */
  machine?: string;
  /** Only in a listing of several machines, on a session that differs from its copy on another. */
  standing?: Session["standing"];
  summary: string | null;
  started: string;
  firstPrompt: string | null;
  lastPrompt: string | null;
  branch: string | null;
  model: string | null;
  permissionMode: string | null;
  scripted: boolean;
  running: { pid: number; terminal: string | null } | null;
  parent: string | null;
  children: string[];
  thread: string;
  continuedIn: string | null;
  pinned: boolean;
  hiddenByUser: boolean;
  companion: string | null;
  account: string | null;
  root: string;
  path: string | null;
}

export function sessionJson(session: Session): SessionJson {
  const { tool, id, title, cwd, turns, lastWords, hidden, firstPrompt, lastPrompt, branch, model, parent, root } =
    session;
  return {
    tool,
    id,
    title,
    topic: topicText(session),
    cwd,
    turns,
    lastWords,
    updated: new Date(session.updated).toISOString(),
    hidden,
    kept: !session.source && !session.machine && hidden !== "prompts-only",
    machine: session.machine,
    standing: session.standing,
    summary: session.summary ?? null,
    started: new Date(session.started).toISOString(),
    firstPrompt,
    lastPrompt,
    branch,
    model,
    permissionMode: session.permissionMode ?? null,
    scripted: session.scripted ?? false,
    running: session.running ? { pid: session.running.pid, terminal: session.running.terminal ?? null } : null,
    parent,
    children: session.children,
    thread: session.thread ?? id,
    continuedIn: session.continuedIn ?? null,
    pinned: session.pinned ?? false,
    hiddenByUser: session.hiddenByUser ?? false,
    companion: session.companion ?? null,
    account: session.account ?? null,
    root,
    path: session.source?.path ?? null,
  };
}

export type HitJson = SessionJson & Omit<Hit | JudgedHit, "session"> & { why: string | null };

export function hitJson({ session, ...hit }: Hit | JudgedHit): HitJson {
  return { ...sessionJson(session), why: null, ...hit };
}

export type MessageJson = Omit<Message, "time" | "turn" | "follows"> & { time: string | null };

export function messageJson(message: Message): MessageJson {
  const { role, kind, text, time, tool, callId, action, files, failed, approved, reason, images, seq } = message;
  const details = { tool, callId, action, files, failed, approved, reason, images };
  return { role, kind, text, time: time ? new Date(time).toISOString() : null, ...details, seq };
}
