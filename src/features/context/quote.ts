// Anything from a past session reaches an agent or a judge in one of these forms.

import { formatAge, plural } from "../../platform/format";
import type { Host } from "../../platform/host";
import { tildePath } from "../../platform/host";
import { fenced } from "../../session/markdown";
import type { Overview, Session } from "../../session/model";
import { QUOTED_MARK } from "../../session/prompts";
import { nameOnOneLine, oneLine, sanitize, stripControls } from "../../session/text";

/** Gives masked text in a fence that it cannot close, under a heading of cw's own that says what it is. */
export function quoted(heading: string, text: string): string {
  return quotedMasked(heading, sanitize(text));
}

/** This is for text whose every piece is masked already. A hook has no time to load the redactor for nothing. */
export function quotedMasked(heading: string, text: string): string {
  return `${heading} ${QUOTED_MARK}\n${fenced(stripControls(text), "text")}`;
}

/** `id` is the one to pass to a follow-up call. With a host, the line also says where the session ran, masked. */
export function sessionLine(session: Overview & Pick<Session, "tool" | "machine">, id: string, host?: Host): string {
  const { tool, machine, updated, turns, branch, cwd, title } = session;
  const facts = [
    id,
    tool,
    machine && `on ${machine}`,
    formatAge(updated),
    plural(turns, "turn"),
    host && cwd && oneLine(machine ? cwd : tildePath(host, cwd)),
    branch,
  ];
  return [...facts, session.hidden === "prompts-only" && "prompts only", title]
    .flatMap((fact) => (fact ? [nameOnOneLine(fact)] : []))
    .join(" | ");
}
