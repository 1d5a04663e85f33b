import { listSessions } from "../../../catalog/sessions";
import { watchingCatalog } from "../../../catalog/watching";
import { rowMaker } from "./rows";
import type { Scope, TaskContext } from "./tasks";

/** A screenful first, because with no cache the rest means reading every transcript. */
const LIMITS = [40, 400, Number.POSITIVE_INFINITY];
/** Taking in a part blocks the screen's thread, for about a millisecond at this size. */
const PART_ROWS = 200;

export async function list(scope: Scope, { host, signal, send, delayed }: TaskContext<"list">): Promise<void> {
  let reported = -1;
  let limit = 0;
  using catalog = await watchingCatalog(host, {
    progress(done, total) {
      const percent = Math.floor((100 * done) / total);
      if (limit === LIMITS.at(-1) && percent !== reported) delayed({ percent });
      reported = percent;
    },
  });
  const toRows = rowMaker(catalog);
  for (limit of LIMITS) {
    const sessions = await listSessions(catalog, { ...scope, forTable: true, limit });
    const all = toRows(sessions);
    const complete = sessions.length < limit;
    for (let from = 0; from === 0 || from < sessions.length; from += PART_ROWS) {
      const rows = all.slice(from, from + PART_ROWS);
      const final = complete && from + PART_ROWS >= sessions.length;
      send({ rows, from, final, unreadable: catalog.problems.length });
      await Bun.sleep(2);
      if (signal.aborted) return;
    }
    if (complete) return;
  }
}
