import type { Transcript } from "../../../session/transcript";

export interface UsageRecord {
  type?: string;
  uuid?: string;
  requestId?: string;
  timestamp?: string;
  message?: {
    id?: string;
    model?: string;
    usage?: {
      input_tokens?: number;
      output_tokens?: number;
      cache_read_input_tokens?: number;
      cache_creation_input_tokens?: number;
      cache_creation?: { ephemeral_1h_input_tokens?: number } | null;
    };
  };
  /** The earliest versions put a cost on each reply. */
  costUSD?: number;
  /** A `cost-state` has these. `--fork-session` carries on its parent's totals and start; /branch begins its own. */
  startTime?: number;
  modelUsage?: Record<string, { costUSD?: number } | null>;
}

interface Memo {
  lastRequest: { id: string; time?: string };
}

export function readUsage(out: Transcript, record: UsageRecord): void {
  const { type, message, timestamp: time } = record;
  const memo = out.memo<Memo>();
  if (type === "assistant" && message?.usage && message.model !== "<synthetic>") {
    const { model, usage } = message;
    // Each block of a reply has a record of its own, with the reply's id.
    const id = `${message.id ?? record.uuid ?? time} ${record.requestId}`;
    memo.lastRequest = { id, time };
    out.usage({
      id,
      time,
      model,
      input: usage.input_tokens,
      output: usage.output_tokens,
      cacheRead: usage.cache_read_input_tokens,
      cacheWrite: usage.cache_creation_input_tokens,
      longCacheWrite: usage.cache_creation?.ephemeral_1h_input_tokens,
      cost: record.costUSD,
    });
  } else if (type === "cost-state") {
    const { id = "", time = record.startTime } = memo.lastRequest ?? {};
    for (const [name, spent] of Object.entries(record.modelUsage ?? {})) {
      // A suffix such as [1m] names the context window, and replies leave it out.
      const costSoFar = { series: `${record.startTime} ${name}`, total: spent?.costUSD, since: record.startTime };
      out.usage({ id, time, model: name.replace(/\[\w+\]$/, ""), costSoFar });
    }
  }
}
