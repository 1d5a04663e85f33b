// Another machine's synced transcripts get a catalog of their own, in the cache. The one engine then searches them, and
// nothing that reads this machine's catalog can list, count or send them.
import { imported } from "../../agents/adapters/imported";
import { type StoreScan, textStamp } from "../../agents/kit/scan";
import { isUnwritable } from "../../platform/errors";
import type { RemoteSession } from "../../session/model";
import { archivedRows, removeSessions } from "../archive/copies";
import { Catalog } from "../catalog";
import { sessionKey } from "../sessions/ids";
import { Store } from "../sessions/store";

export interface SyncedTranscript {
  session: RemoteSession;
  path: string;
}

export class SyncedCatalog extends Catalog {
  /** These are the transcripts that it holds, by the key that each has in it. */
  readonly transcripts = new Map<string, SyncedTranscript>();
  private readonly store: Store;

  /** `root` is the folder that the transcripts are under, and `folder` is where the catalog keeps its own files. */
  constructor({ host, observer }: Catalog, folder: string, root: string, transcripts: SyncedTranscript[]) {
    super({ ...host, dataDir: folder, cacheDir: folder, config: {} }, observer);
    const discover = (scan: StoreScan): void => {
      for (const transcript of transcripts) {
        const { tool, id, title, updated } = transcript.session;
        const source = scan.fileSource(`${tool}.${id}`, transcript.path);
        if (!source) this.report({ path: transcript.path, message: "it is missing" });
        else {
          const stamp = source.stamp + textStamp(title);
          scan.add({ ...source, stamp, synced: true, name: title, hints: { tool, id, updated } });
          this.transcripts.set(sessionKey(host, source), transcript);
        }
      }
    };
    // They pass for imported sessions, because the other machine may have agents that this cw does not know.
    this.store = new Store(this.host, { ...imported, discover }, root, root, this.report, this.forgotten).finishScan();
  }

  override stores(): Store[] {
    return [this.store];
  }

  override promptStores(): Store[] {
    return [];
  }

  override storeOf(): Store {
    return this.store;
  }

  /** Erases every session that has gone or changed, since it is for the other machine to say what is kept. */
  async dropOutdated(): Promise<void> {
    const outdated = archivedRows(this)
      .filter(({ key, id, copyStamp }) => !this.transcripts.has(key) || this.store.sources.get(id)?.stamp !== copyStamp)
      .map(({ key }) => key);
    if (outdated.length === 0) return;
    try {
      using _ = await this.lock();
      removeSessions(this, outdated);
    } catch (error) {
      // A search is held to the keys of `transcripts`, so it can go on.
      if (!isUnwritable(error)) throw error;
    }
  }
}
