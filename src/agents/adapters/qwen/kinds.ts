// Qwen Code is known to write these kinds. The reader passes over those that hold nothing that was said.
import { knownKinds } from "../../../session/kinds";

export const RECORDS = knownKinds("record", "user assistant tool_result system");

export const SUBTYPES = knownKinds(
  "subtype",
  `agent_bootstrap agent_launch_prompt agent_retry agent_session_ready at_command attribution_snapshot
  background_notification_delivery background_task_completed branch_checkpoint chat_compression cron custom_title
  file_history_snapshot goal_runtime goal_state goal_turn_end input_rejected memory_catalog_snapshot microcompaction
  mid_turn_user_message notification omni_recall parent_session permission_context_snapshot realtime_message rewind
  session_artifact_event session_artifact_snapshot session_clear session_model session_source
  session_sources_snapshot slash_command turn_result ui_telemetry user_text_elements`,
);
