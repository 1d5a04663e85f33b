// The archive's `usage` table: each copy's requests, by model. A fork's copies of them are told apart when counted.
import type { Archive } from "./archive";
import { joinRequests } from "./requests";

/** A running total of cost, with the mark and time of the request that it followed. */
export type RunningCost = [series: number, after: number, time: number, total: number];

export interface ModelUsage {
  /** Empty when the store does not say. */
  model: string;
  /** Encoded as in requests.ts. */
  requests: Uint8Array;
  costs: RunningCost[];
}

/** `appended` says that `models` hold only what is new; otherwise they replace what the copy had. */
export function saveUsage({ db }: Archive, copy: number, models: ModelUsage[], appended: boolean): void {
  if (!appended) db.query("DELETE FROM usage WHERE copy = ?").run(copy);
  const held = db.query<{ requests: Uint8Array; costs: string }, [number, string]>(
    "SELECT requests, costs FROM usage WHERE copy = ? AND model = ?",
  );
  for (const { model, requests, costs } of models) {
    const earlier = held.get(copy, model);
    db.query("INSERT OR REPLACE INTO usage VALUES (?, ?, ?, ?)").run(
      copy,
      model,
      earlier ? joinRequests(earlier.requests, requests) : requests,
      (earlier?.costs ?? "") + costs.map((cost) => `${JSON.stringify(cost)}\n`).join(""),
    );
  }
}

/** The usage of every copy, by its id. */
export function allUsage({ db }: Archive): Map<number, ModelUsage[]> {
  const usage = new Map<number, ModelUsage[]>();
  const rows = db.query("SELECT copy, model, requests, costs FROM usage").values();
  for (const [copy, model, requests, costs] of rows as [number, string, Uint8Array, string][]) {
    const own = { model, requests, costs: costs ? (Bun.JSONL.parse(costs) as RunningCost[]) : [] };
    usage.set(copy, [...(usage.get(copy) ?? []), own]);
  }
  return usage;
}
