import { setTimeout as sleep } from "node:timers/promises";
import type { Catalog, Observer } from "../../../catalog/catalog";
import { prepareSearch, search } from "../../../catalog/search";
import { watchingCatalog } from "../../../catalog/watching";
import type { Host } from "../../../platform/host";
import type { Session } from "../../../session/model";
import { rowMaker } from "./rows";
import type { Row, TaskContext, Tasks } from "./tasks";

/** These come at once. The rest wait for a pause in the typing, since a search cannot be interrupted. */
const FIRST_HITS = 10;
const PAUSE_MS = 300;
/** So does all of a search for this little: the index narrows it least, and it is mostly the start of a longer word. */
const SHORT = /^[ -~]{1,3}$/;
/** While the index is being built, it is searched after this long, and then at ever longer intervals. */
const FIRST_SLICE_MS = 250;
const LONGEST_SLICE_MS = 8000;
/** A key that comes after a pause this long begins a new search, which must find what has been said meanwhile. */
const NEW_SEARCH_MS = 2000;

/** One look at the stores, which the key presses of a search share. */
interface SharedScan {
  epoch: number;
  lastUsed: number;
  catalog: Catalog;
  observer: Observer;
  toRows(sessions: Session[]): Row[];
  /** Bytes to index when it began. Each slice of the work counts only what is left. */
  backlog: number;
}

let shared: SharedScan | undefined;

async function scanFor(host: Host, epoch: number): Promise<SharedScan> {
  const lastUsed = performance.now();
  // A look whose indexing is unfinished is kept, so that its progress does not start again.
  if (shared?.epoch === epoch && (lastUsed - shared.lastUsed < NEW_SEARCH_MS || !shared.catalog.isRefreshed))
    return Object.assign(shared, { lastUsed });
  const observer = {};
  const catalog = await watchingCatalog(host, observer);
  shared?.catalog[Symbol.dispose]();
  shared = { epoch, lastUsed, catalog, observer, toRows: rowMaker(catalog), backlog: 0 };
  return shared;
}

function pauseInTyping(signal: AbortSignal): Promise<void> {
  return sleep(PAUSE_MS, undefined, { signal }).catch(() => {});
}

export async function searchInside(
  { text, unfinished, scope, limit, epoch, indexes }: Tasks["search"]["request"],
  { host, signal, send, delayed }: TaskContext<"search">,
): Promise<void> {
  const current = await scanFor(host, epoch);
  const { catalog, observer, toRows } = current;
  let reported = -1;
  observer.waiting = () => delayed("waiting");
  observer.progress = (done, total) => {
    current.backlog = Math.max(current.backlog, total);
    const percent = Math.floor(100 * (1 - (total - done) / current.backlog));
    if (done < total && percent !== reported) delayed({ percent });
    reported = percent;
  };
  if (!text) return prepareSearch(catalog, indexes ? signal : AbortSignal.abort());
  if (SHORT.test(text)) await pauseInTyping(signal);

  let wanted = FIRST_HITS;
  for (let slice = FIRST_SLICE_MS; !signal.aborted; slice = Math.min(4 * slice, LONGEST_SLICE_MS)) {
    const deadline = AbortSignal.any([signal, AbortSignal.timeout(slice)]);
    const options = { ...scope, forTable: true, unfinished, limit: wanted, signal: deadline };
    const { hits, limited, unindexed, corrections } = await search(catalog, text, options);
    const found = toRows(hits.map(({ session }) => session));
    const rows = hits.map(({ session: _, ...hit }, at) => ({ ...(found[at] as Row), hit }));
    const more = limited && wanted < limit;
    send({ rows, limited, corrections, unindexed, unreadable: catalog.problems.length });
    if (!more && unindexed === 0) return;
    wanted = limit;
    if (unindexed === 0) await pauseInTyping(signal);
  }
}
