import type { Transcript } from "../../../session/transcript";
import type { CodexRecord, TokenUsage } from "./records";

interface Memo {
  /** The file has a record for each request, which its `token_count` events only repeat. */
  hasUsageRecords: boolean;
  /** This is the running total at the last event. An event that leaves it as it was reports no new request. */
  spent: number;
  /** This is the last header's id. A legacy fork copies its parent's after its own, so both name events alike. */
  thread: string;
}

function report(out: Transcript, id: string, usage: TokenUsage | undefined, time: unknown, model?: string): void {
  out.usage({
    id,
    time,
    model,
    prompt: usage?.input_tokens,
    output: usage?.output_tokens,
    cacheRead: usage?.cached_input_tokens,
    cacheWrite: usage?.cache_write_input_tokens,
  });
}

export function readUsage(out: Transcript, { type, payload, timestamp }: CodexRecord): void {
  const memo = out.memo<Memo>();
  if (type === "session_meta") memo.thread = payload?.id;
  else if (type === "token_usage_record") {
    memo.hasUsageRecords = true;
    report(out, payload?.response_id || `${memo.thread} ${timestamp}`, payload?.usage, timestamp, payload?.model);
  } else if (payload?.type === "token_count" && payload.info && !memo.hasUsageRecords) {
    const { last_token_usage: last, total_token_usage: total } = payload.info;
    const spent = total?.total_tokens;
    if (spent !== undefined && spent === memo.spent) return;
    memo.spent = spent;
    // A legacy fork gives its copies new timestamps, so the counts are all that names a request.
    report(out, `${memo.thread} ${spent ?? timestamp} ${last?.input_tokens} ${last?.output_tokens}`, last, timestamp);
  }
}
