// Claude Code is known to write these kinds. The reader passes over those that hold nothing that was said.
import { knownKinds } from "../../../session/kinds";

export const RECORDS = knownKinds(
  "record",
  `user assistant attachment system summary custom-title ai-title permission-mode cost-state agent-color agent-name
  agent-setting api-request api-request-blob api-request-route api-request-shape atis-latch attribution-snapshot
  bridge-session call-started content-replacement declined-call file-history-delta file-history-snapshot frame-link
  last-prompt mode pr-link progress queue-operation relocated tag tools-used worktree-state`,
);

export const BLOCKS = knownKinds("block", "text image tool_use tool_result thinking redacted_thinking document");

export const SYSTEM_RECORDS = knownKinds(
  "system record",
  `agents_killed api_error api_metrics away_summary bridge_status compact_boundary informational local_command
  memory_saved microcompact_boundary model_refusal_fallback permission_retry scheduled_task_fire stop_hook_summary
  turn_duration`,
);

export const ATTACHMENTS = knownKinds(
  "attachment",
  `queued_command agent_listing_delta agent_mention already_read_file async_hook_response auto_mode auto_mode_exit
  budget_usd command_permissions compact_file_reference compaction_reminder companion_intro context_efficiency
  critical_system_reminder date date_change deferred_tools_delta deferred_tools_record diagnostics directory
  dynamic_skill edited_image_file edited_text_file elapsed_time_reminder environment file goal_status
  hook_additional_context hook_blocking_error hook_cancelled hook_deferred_tool hook_error_during_execution
  hook_non_blocking_error hook_permission_decision hook_stopped_continuation hook_success hook_system_message
  instructions invoked_skills max_turns_reached mcp_instructions_delta mcp_resource model nested_memory
  opened_file_in_ide output_style output_token_usage pdf_reference plan_file_reference plan_mode plan_mode_exit
  plan_mode_reentry prompt_snapshot read_truncation_notice relevant_memories remote_session_change
  selected_lines_in_ide session_context skill_listing structured_output task_reminder task_status team_context
  todo_reminder token_usage total_tokens_reminder ultrathink_effort verify_plan_reminder`,
);
