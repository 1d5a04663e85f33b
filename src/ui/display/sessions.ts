// The table, the picker and the page say in the same words what a session is about, where it ran and where it left off.
import { win32 } from "node:path";
import { checkoutAround, comparablePath } from "../../catalog/sessions";
import { type Host, tildePath } from "../../platform/host";
import { CLUE_MARK, type Session } from "../../session/model";
import { withoutMarkdown } from "../../session/plain-line";
import { nameOnOneLine } from "../../session/text";
import { clip } from "./columns";

/** When a topic has to be cut, its clue is left this share of the room. */
const CLUE_SHARE = 0.45;
const MIN_WIDTH_FOR_CLUE = 24;

/** Gives a session's topic within a width. `style` is given the clue, with the mark before it. */
export function fitTopic(
  { title, topic }: Pick<Session, "title" | "topic">,
  width: number,
  style: (clue: string) => string = String,
): string {
  if (!topic?.clue || width < MIN_WIDTH_FOR_CLUE) return clip(topic?.text ?? title, width);
  const clue = CLUE_MARK + topic.clue;
  const text = clip(topic.text, width - Math.min(Bun.stringWidth(clue), Math.floor(width * CLUE_SHARE)));
  return text + style(clip(clue, width - Bun.stringWidth(text)));
}

/** Gives a session's last words as plain text. A single turn's title already says all that there is. */
export function leftOff({ turns, lastWords }: Pick<Session, "turns" | "lastWords">): string | undefined {
  if (turns < 2 || !lastWords) return undefined;
  // A heading or a table reads badly on one line, so a reply that has said something before one ends there.
  const opening = /^.{30,}?[.:!?](?= (?:#{1,6}|\||-{3,}) )/.exec(lastWords)?.[0];
  return withoutMarkdown(opening ?? lastWords) || undefined;
}

/** The disk is asked only about a directory that lies outside its project. */
function worktreeName(cwd: string, root: string): string | undefined {
  const [, inside] = /[\\/]\.(?:[^\\/]+[\\/])?worktrees[\\/]([^\\/]+)/.exec(cwd.slice(root.length)) ?? [];
  if (`${comparablePath(cwd)}/`.startsWith(`${comparablePath(root)}/`)) return inside;
  const checkout = checkoutAround(cwd)?.checkout ?? cwd;
  const name = win32.basename(checkout);
  if (name !== win32.basename(root)) return name;
  // Codex names each worktree after the project, in a folder of its own. Any other such directory is a link to the project.
  return /[\\/]worktrees[\\/]([^\\/]+)[\\/][^\\/]+$/.exec(checkout)?.[1];
}

/** Gives the name of a session's project, as `project:name` if it ran in a worktree. With no directory it is empty. */
export function projectLabel(host: Host, session: Pick<Session, "cwd" | "project" | "recordedProject">): string {
  const root = session.recordedProject ?? session.project;
  const project = win32.basename(tildePath(host, root), ".git") || root;
  const worktree = root && session.cwd !== root && worktreeName(session.cwd, root);
  return nameOnOneLine(worktree ? `${project}:${worktree}` : project);
}
