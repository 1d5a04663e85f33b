import { requireAgent } from "../../agents/registry";
import type { Catalog } from "../../catalog/catalog";
import { keepName } from "../../catalog/sessions";
import { UsageError } from "../../platform/errors";
import { findProgram } from "../../platform/process";
import type { Session } from "../../session/model";
import { oneLine } from "../../session/text";

const MAX_TITLE = 200;

export interface Renamed {
  title: string;
  /** Set when cw keeps the name itself, and says why the agent could not. */
  keptBecause?: string;
}

function whyNotNative({ host }: Catalog, { tool, source }: Session): string | undefined {
  const { label, rename, renameRunsProgram, program = tool } = requireAgent(tool);
  if (!source) return `${label} has deleted this session`;
  if (!rename || source.parent) return `${label} has nowhere to put a name for it`;
  return renameRunsProgram && !findProgram(host, program) ? `${program} is not on PATH` : undefined;
}

/** Names a session where its agent's own picker will show it or, failing such a place, in cw's data. */
export async function renameSession(catalog: Catalog, session: Session, typed: string): Promise<Renamed> {
  const title = oneLine(typed, MAX_TITLE + 1);
  if (!title) throw new UsageError("the title is empty", 'give one, as in cw rename 3 "Fix the login loop"');
  if (title.length > MAX_TITLE) throw new UsageError(`a title has at most ${MAX_TITLE} characters`, "shorten it");
  const keptBecause = whyNotNative(catalog, session);
  if (session.source && !keptBecause) await requireAgent(session.tool).rename?.(session.source, title, catalog.host);
  if (keptBecause || catalog.names.has(session.key)) {
    using _ = await catalog.lock();
    for (const key of new Set([session.key, ...catalog.storeNames.keysOf(session)]))
      keepName(catalog.host, key, key === session.key ? keptBecause && title : undefined);
  }
  return { title, keptBecause };
}
