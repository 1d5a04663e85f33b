export interface TokenUsage {
  input_tokens?: number;
  cached_input_tokens?: number;
  cache_write_input_tokens?: number;
  output_tokens?: number;
  total_tokens?: number;
}

/** These are the fields that cw reads, across every kind of payload and item. */
export interface Payload {
  type?: string;
  id?: string;
  timestamp?: string;
  cwd?: string;
  git?: { branch?: string };
  model?: string;
  source?: string | { subagent?: { other?: string; thread_spawn?: { parent_thread_id?: string } } };
  thread_source?: string;
  originator?: string;
  turn_attribution?: { turn_trigger?: string };
  approval_policy?: unknown;
  approvals_reviewer?: string;
  sandbox_policy?: { type?: string; mode?: string };
  text?: string;
  author?: string;
  recipient?: string;
  questions?: unknown;
  goal?: { objective?: string; createdAt?: number };
  error?: Payload | null;
  codex_error_info?: unknown;
  reason?: string;
  parent_thread_id?: string;
  forked_from_id?: string;
  history_base?: { thread_id?: string; end_ordinal_exclusive?: number };
  subagent_history_start_ordinal?: number;
  role?: string;
  content?: unknown;
  message?: string;
  num_turns?: number;
  name?: string;
  call_id?: string;
  arguments?: unknown;
  input?: unknown;
  action?: unknown;
  output?: unknown;
  item?: Payload;
  command?: string[];
  aggregated_output?: string;
  exit_code?: number;
  status?: string;
  success?: boolean;
  stdout?: string;
  stderr?: string;
  response_id?: string;
  usage?: TokenUsage;
  info?: { last_token_usage?: TokenUsage; total_token_usage?: TokenUsage } | null;
  changes?: Record<string, { content?: string; unified_diff?: string; type?: string }>;
}

/** The earliest files have no envelope: the line is the payload. */
export interface CodexRecord extends Payload {
  ordinal?: number;
  payload?: Payload;
}
