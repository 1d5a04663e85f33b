// The archive's `usage` table: each copy's requests, by model. A fork's copies of them are told apart when counted.
import type { Archive } from "./archive";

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
  const append = db.query(
    `INSERT INTO usage VALUES (?, ?, ?, ?) ON CONFLICT (copy, model) DO UPDATE
     SET requests = CAST(requests || excluded.requests AS BLOB), costs = costs || excluded.costs`,
  );
  for (const { model, requests, costs } of models)
    append.run(copy, model, requests, costs.map((cost) => `${JSON.stringify(cost)}\n`).join(""));
}

/** The usage of every copy, previous ones included. */
export function allUsage({ db }: Archive): (ModelUsage & { copy: number })[] {
  const rows = db.query("SELECT copy, model, requests, costs FROM usage").values();
  return (rows as [number, string, Uint8Array, string][]).map(([copy, model, requests, costs]) => ({
    copy,
    model,
    requests,
    costs: costs ? (Bun.JSONL.parse(costs) as RunningCost[]) : [],
  }));
}
