// Codex is known to write these kinds. The reader passes over those that hold nothing that was said.
import { knownKinds } from "../../../session/kinds";

export const RECORDS = knownKinds(
  "record",
  `session_meta response_item event_msg turn_context compacted token_usage_record dynamic_tools_updated
  inter_agent_communication_metadata retained_context security_risk_score world_state`,
);

export const MODEL_ITEMS = knownKinds(
  "response item",
  `message agent_message function_call function_call_output custom_tool_call custom_tool_call_output local_shell_call
  web_search_call tool_search_call image_generation_call additional_tools compaction compaction_trigger
  configuration_update context_compaction ghost_snapshot reasoning tool_search_output`,
);

export const EVENTS = knownKinds(
  "event",
  `user_message UserMessage agent_message AgentMessage Plan exec_command_end CommandExecution patch_apply_end
  FileChange thread_goal_updated thread_rolled_back task_started task_complete turn_aborted error token_count
  agent_reasoning agent_reasoning_raw_content Reasoning CollabAgentToolCall SubAgentActivity context_compacted
  ContextCompaction DynamicToolCall entered_review_mode EnteredReviewMode exited_review_mode ExitedReviewMode
  FunctionCallOutput HookPrompt image_generation_end ImageGeneration ImageView view_image_tool_call McpToolCall
  mcp_tool_call_end raw_response_completed Sleep thread_name_updated thread_settings_applied web_search_end
  WebSearch`,
);
