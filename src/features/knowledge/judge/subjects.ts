// This decides which sessions a judge may be asked about.
import { forgottenKeys } from "../../../catalog/archive";
import type { Catalog } from "../../../catalog/catalog";
import { type ListOptions, listSessions } from "../../../catalog/sessions";
import { CwError } from "../../../platform/errors";
import type { Session } from "../../../session/model";

/** Asked about a session with no words in it, a judge would invent something. */
export function hasWords({ firstPrompt, lastWords }: Session): boolean {
  return Boolean(firstPrompt || lastWords);
}

export function requireWords(session: Session): void {
  if (!hasWords(session)) throw new CwError("nothing was said in this session, so no judge was asked");
}

/** Lists the sessions that cw may pick from by itself. One that the user had cw forget is sent only when they name it. */
export async function listSubjects(catalog: Catalog, options: ListOptions): Promise<Session[]> {
  const forgotten = forgottenKeys(catalog);
  return (await listSessions(catalog, options)).filter(({ key }) => !forgotten.has(key));
}
