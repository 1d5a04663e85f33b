// A refresh goes by stamps and samples, which an edit in place can slip past. An audit reads such sessions whole.
import { readerVersion, readWhole } from "../../agents/read";
import { requireAgent } from "../../agents/registry";
import type { Source } from "../../session/model";
import type { Progress } from "../archive/progress";
import type { Catalog } from "../catalog";
import { sessionKey } from "../sessions/ids";
import { hashOn } from "./pack";

/** Gives the live sessions that may differ from their copies although their stamps say otherwise. */
export function sourcesToAudit(catalog: Catalog): Source[] {
  const sql = "SELECT key FROM copies WHERE instr(progress, '\"sampled\":true')";
  const sampled = new Set(catalog.db.query(sql).values().flat());
  return catalog.stores({ subagents: true }).flatMap(({ tool, sources }) => {
    const { editsInPlace } = requireAgent(tool);
    if (!editsInPlace && sampled.size === 0) return [];
    return [...sources.values().filter((one) => editsInPlace?.(one) || sampled.has(sessionKey(catalog.host, one)))];
  });
}

/** Messages that have been appended since are for the next refresh, unless no stamp will tell it of them. */
async function isAsArchived(source: Source, { count, hash }: Progress): Promise<boolean> {
  const read = { count: 0, hash: 0 };
  await readWhole(source, (message) => {
    if (read.count++ < count) read.hash = hashOn(read.hash, message);
  });
  return read.hash === hash && (read.count === count || !requireAgent(source.tool).editsInPlace?.(source));
}

/** Marks for the next refresh each session that has changed. It reads without the lock. */
export async function audit(catalog: Catalog): Promise<void> {
  const { archive, table, host } = catalog;
  for (const source of sourcesToAudit(catalog)) {
    const look = (): { copy: number; progress: Progress } | undefined =>
      catalog.snapshot(() => {
        const { copy, copyStamp } = table.row(sessionKey(host, source)) ?? {};
        return copy && copyStamp === source.stamp ? { copy, progress: archive.progress(copy) } : undefined;
      });
    const held = look();
    if (!held || (held.progress.reader ?? 1) !== readerVersion(source.tool)) continue;
    // A session that cannot be read is reported by the refresh that next finds it changed.
    const isSame = await isAsArchived(source, held.progress).catch(() => undefined);
    if (isSame === undefined || (isSame && !held.progress.sampled)) continue;
    using _ = await catalog.lock();
    if (!Bun.deepEquals(look(), held)) continue;
    if (isSame) archive.saveProgress(held.copy, { ...held.progress, sampled: undefined });
    else archive.haveReadAgain(held.copy);
  }
}
