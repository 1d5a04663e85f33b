import { watchingCatalog } from "../../catalog/watching";
import type { Host } from "../../platform/host";
import { debug } from "../../platform/log";

/** Brings the index up to date while the page opens, so that the first search need not. */
export class Indexer {
  /** The share that is done, or null when there is no work under way. */
  progress: number | null = 0;
  readonly done: Promise<void>;

  constructor(host: Host, signal: AbortSignal) {
    this.done = this.run(host, signal);
  }

  get isRunning(): boolean {
    return this.progress !== null;
  }

  private async run(host: Host, signal: AbortSignal): Promise<void> {
    try {
      using catalog = await watchingCatalog(host, {
        progress: (done, total) => {
          this.progress = done / Math.max(1, total);
        },
      });
      await catalog.refresh({ signal });
    } catch {
      // A search meets the same failure, and reports it on the page.
      debug("indexing for the web page failed");
    }
    this.progress = null;
  }
}
