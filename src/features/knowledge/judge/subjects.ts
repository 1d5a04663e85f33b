// This decides which sessions a judge may be asked about.
import { CwError } from "../../../platform/errors";
import type { Session } from "../../../session/model";

/** Asked about a session with no words in it, a judge would invent something. */
export function hasWords({ firstPrompt, lastWords }: Session): boolean {
  return Boolean(firstPrompt || lastWords);
}

export function requireWords(session: Session): void {
  if (!hasWords(session)) throw new CwError("nothing was said in this session, so no judge was asked");
}
