import { setTimeout as sleep } from "node:timers/promises";
import { Catalog } from "../../../catalog/catalog";
import { readRail } from "../../../features/worktrees/rail";
import { describeError } from "../../../platform/errors";
import { restAfter } from "../../display/rail";
import type { TaskContext } from "./tasks";

/** Reads the rail again and again until it is cancelled. A failure may pass, so it does not end the task. */
export async function watchRail(_: undefined, { host, signal, send }: TaskContext<"rail">): Promise<void> {
  while (!signal.aborted) {
    const started = performance.now();
    try {
      using catalog = new Catalog(host);
      send({ rows: await readRail(catalog) });
    } catch (error) {
      send({ rows: [], failure: describeError(error) });
    }
    await sleep(restAfter(performance.now() - started), undefined, { signal }).catch(() => {});
  }
}
