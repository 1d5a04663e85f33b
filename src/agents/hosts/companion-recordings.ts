// Companion records its traffic in <Companion's id>_<backend>_<time>_<suffix>.jsonl. Claude Code names its own session
// in the messages that it sends, and goes on to a new one after /clear.
import { join } from "node:path";
import { errorCode } from "../../platform/errors";
import { listDir, readJsonIfValid, statOf, writeAtomic } from "../../platform/files";
import type { Host } from "../../platform/host";
import { debug } from "../../platform/log";
import { cachePath } from "../../platform/own-files";
import { readRecords } from "../../platform/records";

/** Progress is how far a recording has been read, and the agent's ids up to there. */
interface Progress {
  offset: number;
  ids: string[];
}

async function readOn(path: string, { offset, ids }: Progress): Promise<Progress> {
  const found = new Set(ids);
  const read = await readRecords<{ dir?: string; ch?: string; raw: string }>(
    path,
    ({ dir, ch, raw }) => {
      if (dir !== "in" || ch !== "cli" || !raw.includes('"init"')) return;
      // One frame may hold several messages, a line each.
      for (const line of raw.trim().split("\n")) {
        const { type, subtype, session_id: id } = JSON.parse(line);
        if (type === "system" && subtype === "init" && typeof id === "string") found.add(id);
      }
    },
    offset,
  );
  return { offset: read.offset, ids: [...found] };
}

/**
 * Each pair is the agent's id and Companion's. Only new bytes are read, and a pair is remembered after Companion has
 * rotated its recording away. The sessions of an unreadable recording are only not marked as Companion's.
 */
export async function recordedSessions(host: Host, folder: string): Promise<[string, string][]> {
  const file = cachePath(host, "scans", `companion-${Bun.hash(folder).toString(36)}.json`);
  const known = new Map(Object.entries(readJsonIfValid<Record<string, Progress>>(file) ?? {}));
  const skip = (error: unknown): void => debug("recording skipped", { code: errorCode(error) });
  let changed = false;
  try {
    for (const name of listDir(folder).filter((name) => /^[^_]+_claude_.+\.jsonl$/.test(name))) {
      const before = known.get(name) ?? { offset: 0, ids: [] };
      if ((statOf(join(folder, name))?.size ?? 0) <= before.offset) continue;
      const after = await readOn(join(folder, name), before).catch(skip);
      if (after) known.set(name, after);
      changed = true;
    }
    if (changed) writeAtomic(file, JSON.stringify(Object.fromEntries(known)), { disposable: true });
  } catch (error) {
    skip(error);
  }
  return [...known].flatMap(([name, { ids }]) =>
    ids.map((id): [string, string] => [id, name.slice(0, name.indexOf("_"))]),
  );
}
