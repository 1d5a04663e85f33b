// Notes a session's requests as it is read. It touches no database, so it can run in a worker.
import { oneLine, timeOf } from "../../session/text";
import { amount, type Usage } from "../../session/usage";
import { COST_UNITS, encodeRequests, markOf } from "./requests";
import type { ModelUsage, RunningCost } from "./usage";

export class UsageLog {
  private readonly models = new Map<string, { requests: Map<number, number[]>; costs: RunningCost[] }>();

  add = (usage: Usage): void => {
    const name = typeof usage.model === "string" ? usage.model : "";
    const model = this.models.get(name) ?? { requests: new Map<number, number[]>(), costs: [] };
    const [mark, time] = [markOf(usage.id), Math.floor(timeOf(usage.time) / 1000)];
    const [cacheRead, cacheWrite] = [amount(usage.cacheRead), amount(usage.cacheWrite)];
    const input = amount(usage.input ?? amount(usage.prompt) - cacheRead - cacheWrite);
    const counts = [input, amount(usage.output), cacheRead, cacheWrite, amount(usage.cost) * COST_UNITS];
    const total = Math.round(amount(usage.costSoFar?.total) * COST_UNITS);
    if (total > 0) model.costs.push([markOf(usage.costSoFar?.series ?? ""), mark, time, total]);
    else if (counts.some(Boolean)) {
      const [, began = time] = model.requests.get(mark) ?? [];
      model.requests.set(mark, [mark, began, ...counts.map(Math.round)]);
    } else return;
    this.models.set(name, model);
  };

  finish(): ModelUsage[] {
    return [...this.models].map(([model, { requests, costs }]) => ({
      model: oneLine(model),
      requests: encodeRequests([...requests.values()]),
      costs,
    }));
  }
}
