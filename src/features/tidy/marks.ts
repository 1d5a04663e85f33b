import type { Catalog } from "../../catalog/catalog";
import { keepMarks, type Mark, threadOf } from "../../catalog/sessions";
import type { Session } from "../../session/model";

/** Gives sessions a mark or takes it away. A table has one row for a thread, so the whole thread is marked. */
export async function markSessions(catalog: Catalog, sessions: Session[], mark: Mark, isOn: boolean): Promise<void> {
  const changes: [string, Mark | undefined][] = [];
  for (const session of sessions) {
    for (const member of await threadOf(catalog, session)) {
      if (!isOn && catalog.marks.get(member.key) !== mark) continue;
      for (const key of catalog.storeNames.keysOf(member)) changes.push([key, undefined]);
      changes.push([member.key, isOn ? mark : undefined]);
    }
  }
  await keepMarks(catalog.host, changes);
  catalog.rescan();
}
