import { Catalog } from "../../../catalog/catalog";
import { projectOf } from "../../../catalog/sessions";
import { type Host, loadHost } from "../../../platform/host";
import { tryLock } from "../../../platform/lock";
import { dataPath } from "../../../platform/own-files";
import { chosenJudges } from "../judge/choice";
import { Judge } from "../judge/judge";
import { extractMemories, pendingSessions } from "./extract";
import { dailyLimit, today } from "./status";
import { MemoryStore } from "./store";

/** A session that has been quiet this long is taken to be over, so that it costs one call and not one for each turn. */
const QUIET_MS = 30 * 60e3;
/** Older history is extracted only on demand. */
const REACH_MS = 7 * 86400e3;
/** Batches are small, so that a judge that is out of service does not use up the day's allowance in one run. */
const BATCH = 4;

/**
 * Extracts recent sessions of every agent, within the daily limit, if the user has turned that on. Only the project
 * that it was started in is read: the environment is an agent's there, and may send the judge to that project's gateway.
 */
export async function extractInBackground(host: Host, startedIn: string): Promise<void> {
  const judges = host.config.memory?.background ? chosenJudges(host) : [];
  using alone = judges.length > 0 ? tryLock(dataPath(host, "memory.lock")) : undefined;
  if (!alone) return;
  using store = new MemoryStore(host);
  using catalog = new Catalog(host);
  const [day, now] = [today(), Date.now()];
  let { sessions: used } = store.backgroundOn(day);
  if (used >= dailyLimit(host)) return;
  const range = { since: now - REACH_MS, until: now - QUIET_MS, limit: dailyLimit(host) - used };
  const pending = await pendingSessions(catalog, { ...range, project: projectOf(startedIn).root });
  const judge = new Judge(host, judges);
  // cw memory disable may have run since this began.
  while (pending.length > 0 && (await loadHost(host)).config.memory?.background) {
    const batch = pending.splice(0, BATCH);
    // Sessions are counted before the calls, so that neither a failure nor a kill gets round the limit.
    used += batch.length;
    store.setBackground(day, { sessions: used, failure: null });
    const failures = (await extractMemories(catalog, judge, batch)).flatMap((one) => ("error" in one ? one.error : []));
    if (failures[0]) store.setBackground(day, { sessions: used, failure: failures[0].message });
    if (failures.length === batch.length) return;
  }
}
