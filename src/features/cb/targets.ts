import type { Catalog } from "../../catalog/catalog";
import { idMatches, isRowNumber, resolveRow } from "../../catalog/sessions";
import { CwError } from "../../platform/errors";
import type { Session } from "../../session/model";
import { isClient } from "./clients";
import { directoryKey, listRows } from "./rows";

/** Keeps cb's row numbers apart from cw's. */
export const CB_SERIES = "cb";

/** The sessions that a target could mean: a row of cb's last listing, or `[client:]` and an id prefix or part of a path. */
export async function findTargets(catalog: Catalog, target: string): Promise<Session[]> {
  if (isRowNumber(target)) return [await resolveRow(catalog, Number(target), CB_SERIES)];
  const [, client = "", rest = ""] = /^(\w+):(.*)/s.exec(target) ?? [];
  const text = isClient(client) ? rest : target;
  const rows = text ? await listRows(catalog, { clients: isClient(client) ? [client] : undefined }) : [];
  const tests: ((row: Session) => boolean)[] = [
    ({ id }) => id === text,
    ({ id }) => idMatches(id, text),
    ({ cwd }) => directoryKey(cwd).includes(directoryKey(text)),
  ];
  const matches = tests.map((test) => rows.filter(test)).find((found) => found.length > 0);
  if (matches) return matches;
  throw new CwError(`no CodeBuddy session has an id or a directory like "${target}"`, "cb full lists them all");
}
