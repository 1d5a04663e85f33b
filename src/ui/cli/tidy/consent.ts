import type { Catalog } from "../../../catalog/catalog";
import { isRowNumber, lastListing } from "../../../catalog/sessions";
import { CwError } from "../../../platform/errors";
import { isTerminal } from "../../../platform/terminal";
import type { Session } from "../../../session/model";
import { tell } from "../output";
import type { Reference } from "../sessions";
import { confirmOrStop, userWords } from "../words";

type Described = Pick<Session, "tool" | "id" | "title">;

export function describeSession({ tool, id, title }: Described): string {
  return `${tool}  ${id}  ${title}`;
}

/** Tells whether a row number was taken from a listing that another terminal printed, which the user may never have seen. */
export function usesForeignListing(catalog: Catalog, references: Reference[]): boolean {
  return references.some(({ ref, tool }) => !tool && isRowNumber(ref)) && !lastListing(catalog.host)?.own;
}

/** Shows the sessions and asks. -y does not answer for a row from someone else's listing. */
export async function agree(
  question: string,
  sessions: Described[],
  { yes, foreign }: { yes?: boolean; foreign: boolean },
): Promise<void> {
  for (const session of sessions) tell(`  ${describeSession(session)}`);
  if (foreign && !isTerminal(0)) {
    throw new CwError(
      "that row is from a listing printed elsewhere, and there is no terminal to ask",
      "use the id shown above",
    );
  }
  if (foreign) tell((await userWords()).strings.questions.foreignRow);
  await confirmOrStop(question, yes && !foreign);
}
