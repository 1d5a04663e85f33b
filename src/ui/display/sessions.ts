// The table, the picker and the page say in the same words what a session is about, where it ran and where it left off.
import { existsSync } from "node:fs";
import { win32 } from "node:path";
import { checkoutAround, comparablePath } from "../../catalog/sessions";
import { type Host, tildePath } from "../../platform/host";
import { CLUE_MARK, type Session } from "../../session/model";
import { plainLastWords } from "../../session/plain-line";
import { nameOnOneLine } from "../../session/text";
import { clip } from "./columns";

/** When a topic has to be cut, its clue is left this share of the room. */
const CLUE_SHARE = 0.45;
const MIN_WIDTH_FOR_CLUE = 24;
/** A text is left whole if this many columns remain for its clue. */
const MIN_CLUE = 11;
/** A longer route shows only its first and last agents. */
const MAX_ROUTE = 3;
const MIN_FOLDED = 3;

/** Gives a session's topic within a width. `style` is given the clue, with the mark before it. */
export function fitTopic(
  { title, topic }: Pick<Session, "title" | "topic">,
  width: number,
  style: (clue: string) => string = String,
): string {
  if (!topic?.clue || width < MIN_WIDTH_FOR_CLUE) return clip(topic?.text ?? title, width);
  const clue = CLUE_MARK + topic.clue;
  const share = Bun.stringWidth(topic.text) + MIN_CLUE <= width ? MIN_CLUE : Math.floor(width * CLUE_SHARE);
  const text = clip(topic.text, width - Math.min(Bun.stringWidth(clue), share));
  return text + style(clip(clue, width - Bun.stringWidth(text)));
}

export function routeText({ route }: Pick<Session, "route">, arrow: string): string | undefined {
  return (route && route.length > MAX_ROUTE ? [route[0], "…", route.at(-1)] : route)?.join(arrow);
}

/** A route says already that its session is a handoff. */
export function subjectOf({ title, topic, route }: Session): Pick<Session, "title" | "topic"> {
  if (!route) return { title, topic };
  const unmarked = (text: string): string => text.replace(/^\(handoff\) /, "");
  return { title: unmarked(title), topic: topic && { ...topic, text: unmarked(topic.text) } };
}

/** Puts each stretch of rows whose sessions were started by scripts into an array. */
export function foldScriptRuns<Row>(rows: Row[], sessionOf: (row: Row) => Session): (Row | Row[])[] {
  const runs: (Row | Row[])[] = [];
  for (const row of rows) {
    const [last, { scripted, pinned }] = [runs.at(-1), sessionOf(row)];
    if (!scripted || pinned) runs.push(row);
    else if (Array.isArray(last)) last.push(row);
    else runs.push([row]);
  }
  return runs.flatMap((run) => (Array.isArray(run) && run.length < MIN_FOLDED ? run : [run]));
}

/** Gives a session's last words as plain text. A single turn's title already says all that there is. */
export function leftOff({
  turns,
  lastWords,
  plainWords,
}: Pick<Session, "turns" | "lastWords" | "plainWords">): string | undefined {
  return (turns > 1 && lastWords && (plainWords ?? plainLastWords(lastWords))) || undefined;
}

/** Gives the folder of the worktree that a directory outside its project is in, if it is not merely a link to the project. */
function outsideCheckout(cwd: string): string | undefined {
  // cw, Codex and Cursor keep each worktree two levels below a folder of this name.
  if (!existsSync(cwd)) return /^.*[\\/]worktrees(?:[\\/][^\\/]+){2}/.exec(cwd)?.[0] ?? cwd;
  const found = checkoutAround(cwd);
  return found?.checkout === found?.root ? undefined : found?.checkout;
}

/** The disk is asked only about a directory that lies outside its project. */
function worktreeName(cwd: string, root: string): string | undefined {
  if (`${comparablePath(cwd)}/`.startsWith(`${comparablePath(root)}/`))
    return /[\\/]\.(?:[^\\/]+[\\/])?worktrees[\\/]([^\\/]+)/.exec(cwd.slice(root.length))?.[1];
  const checkout = outsideCheckout(cwd);
  if (!checkout || win32.basename(checkout) !== win32.basename(root)) return checkout && win32.basename(checkout);
  // Codex names each worktree after the project, in a folder of its own.
  return /[\\/]worktrees[\\/]([^\\/]+)[\\/][^\\/]+$/.exec(checkout)?.[1];
}

/** Gives the name of a session's project, as `project:name` if it ran in a worktree. With no directory it is empty. */
export function projectLabel(host: Host, session: Pick<Session, "cwd" | "project" | "recordedProject">): string {
  const root = session.recordedProject ?? session.project;
  const project = win32.basename(tildePath(host, root), ".git") || root;
  const worktree = root && session.cwd !== root && worktreeName(session.cwd, root);
  return nameOnOneLine(worktree ? `${project}:${worktree}` : project);
}

/** Labels the projects of sessions that are listed together. Of two with one name, each is given its parent folder. */
export function projectLabels(host: Host, sessions: Session[]): string[] {
  const roots = sessions.map((session) => session.recordedProject ?? session.project);
  const local = new Set(roots.filter((_, at) => !sessions[at]?.machine));
  const byName = Map.groupBy(local, (root) => win32.basename(root));
  return sessions.map((session, at) => {
    const root = roots[at] as string;
    const parent = byName.get(win32.basename(root))?.[1] && win32.basename(win32.dirname(tildePath(host, root)));
    return (parent && parent !== "." ? `${nameOnOneLine(parent)}/` : "") + projectLabel(host, session);
  });
}
