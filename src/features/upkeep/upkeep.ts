import { Catalog } from "../../catalog/catalog";
import type { Host } from "../../platform/host";
import { lock, tryLock } from "../../platform/lock";
import { cachePath } from "../../platform/own-files";

/** The lock is let go this often, and for long enough that another writer, such as a rename, can take its turn. */
const SLICE_MS = 700;
const PAUSE_MS = 50;
/** Some agents write a turn's last records just after their stop hook returns. */
const SETTLE_MS = 300;

async function archiveEverything(host: Host): Promise<void> {
  using catalog = new Catalog(host);
  const slice = async (ms: number): Promise<boolean> =>
    (await catalog.refresh({ signal: AbortSignal.timeout(ms), requireWritable: true })).remaining === 0;
  // Each slice is a little longer, so that the work ends even if getting ready takes a whole one.
  for (let ms = SLICE_MS; !(await slice(ms)); ms *= 1.01) await Bun.sleep(PAUSE_MS);
}

/**
 * Archives what is new in every store, then extracts memories if that is on. However many hooks fire, one process
 * works and one waits to look again; the rest leave at once.
 */
export async function upkeep(host: Host, startedIn: string = host.cwd): Promise<void> {
  const nextInLine = tryLock(cachePath(host, "upkeep-next.lock"));
  if (!nextInLine) return;
  {
    using _ = await lock(cachePath(host, "upkeep.lock"));
    nextInLine[Symbol.dispose]();
    await Bun.sleep(SETTLE_MS);
    await archiveEverything(host);
  }
  if (host.config.memory?.background)
    await (await import("../knowledge/memory/background")).extractInBackground(host, startedIn);
}
