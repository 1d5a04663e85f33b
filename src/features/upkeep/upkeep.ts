// The one background process. It gives way to every other cw, and to the user's own work.
import { constants, getPriority, setPriority } from "node:os";
import { Catalog } from "../../catalog/catalog";
import { finishKeeping, refreshWhole } from "../../catalog/ingest";
import { noteWhatIsOpen } from "../../catalog/sessions";
import { errorCode } from "../../platform/errors";
import { listDir } from "../../platform/files";
import type { Host } from "../../platform/host";
import { lock, tryLock } from "../../platform/lock";
import { debug } from "../../platform/log";
import { cachePath } from "../../platform/own-files";
import { syncDirectory } from "../machines/identity";
import { beginRun, type RunOutcome, readLastRun } from "./schedule";

/** Some agents write a turn's last records just after their stop hook returns. */
const SETTLE_MS = 300;
/** A run follows another no sooner than this, so that a burst of commands starts one process and not one each. */
const REST_MS = 1000;
const RETRY_MS = 10 * 60e3;
/** An audit that takes longer than this gets no more than its share of the time. */
const BRIEF_AUDIT_MS = 500;
const AUDIT_SHARE = 0.02;

/** The lowest priority would keep a command waiting on a busy machine, whenever this process held the lock. */
function lowerPriority(): void {
  const low = constants.priority.PRIORITY_BELOW_NORMAL;
  // On Linux each thread has a priority of its own, which those that it starts inherit.
  for (const id of process.platform === "linux" ? listDir("/proc/self/task").map(Number) : [0]) {
    try {
      if (getPriority(id) < low) setPriority(id, low);
    } catch (error) {
      debug("priority not lowered", { code: errorCode(error) });
    }
  }
}

/** Whole readings of large sessions are spaced out, so that an agent's every turn does not bring one. */
async function finishInBackground(catalog: Catalog): Promise<RunOutcome> {
  const outcome: RunOutcome = { auditAt: readLastRun(catalog.host)?.auditAt };
  await finishKeeping(catalog, async (audit) => {
    const began = Date.now();
    if (began < (outcome.auditAt ?? 0)) outcome.againAt = outcome.auditAt;
    else {
      await audit();
      const took = Date.now() - began;
      outcome.auditAt = took > BRIEF_AUDIT_MS ? began + took / AUDIT_SHARE : undefined;
    }
  });
  return outcome;
}

async function keepEverything(host: Host): Promise<void> {
  using catalog = new Catalog(host);
  catalog.givesWay = true;
  let endRun: ReturnType<typeof beginRun> | undefined;
  try {
    endRun = beginRun(host, catalog.stores());
    await refreshWhole(catalog);
    await noteWhatIsOpen(catalog);
    endRun(await finishInBackground(catalog));
  } catch (error) {
    (endRun ?? beginRun(host, []))({ againAt: Date.now() + RETRY_MS, failed: true });
    throw error;
  }
}

/** Archives what is new in every store. However many are started, one process works and one waits to look again. */
async function keepInTurn(host: Host): Promise<void> {
  const nextInLine = tryLock(cachePath(host, "upkeep-next.lock"));
  if (!nextInLine) return;
  using _ = await lock(cachePath(host, "upkeep.lock"));
  await Bun.sleep(Math.min(REST_MS, (readLastRun(host)?.ended ?? 0) + REST_MS - Date.now()));
  nextInLine[Symbol.dispose]();
  await Bun.sleep(SETTLE_MS);
  await keepEverything(host);
  if (syncDirectory(host)) await (await import("../machines/publish")).publishNow(host);
}

/** This is the whole life of the process. With `extracts`, it goes on to the memories of the project in `host.cwd`. */
export async function upkeep(host: Host, { extracts }: { extracts: boolean }): Promise<void> {
  lowerPriority();
  try {
    await keepInTurn(host);
    if (extracts && host.config.memory?.background)
      await (await import("../knowledge/memory/background")).extractInBackground(host, host.cwd);
  } finally {
    debug("background ended");
  }
}
