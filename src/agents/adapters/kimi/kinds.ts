// Kimi Code is known to write these kinds. The reader passes over those that hold nothing that was said.
import { knownKinds } from "../../../session/kinds";

export const RECORDS = knownKinds(
  "record",
  `agent.switched auto_review.ancestry_recorded auto_review.decision changeNotifier.snapshot config.update
  context.append_loop_event context.append_message context.apply_compaction context.clear context.undo
  context.undone cron.add cron.cursor cron.delete environment.set_binding file_history.checkpoint
  file_history.tracked forked full_compaction.begin full_compaction.cancel full_compaction.complete goal.clear
  goal.create goal.update interaction.request interaction.resolved interruptionReminder.recorded
  interruptionReminder.requested llm.request llm.tools_snapshot mcp.server_failed mcp.server_failure_resolved
  mcp.tools_discovered metadata permission.record_approval_result permission.set_mode plan.revision plan_mode.cancel
  plan_mode.enter plan_mode.exit plugin.session_start profile.bind prompt.aborted prompt.completed prompt.steered
  subagent.completed subagent.failed subagent.spawned subagent.started swarm_mode.enter swarm_mode.exit task.started
  task.terminated tool_select.initialized tool_select.tools_changed tools.register_user_tool
  tools.reset_active_tools tools.set_active_tools tools.settled tools.unregister_user_tool tools.update_store
  tower_mode.enter tower_mode.exit turn.cancel turn.ended turn.prompt turn.steer usage.record`,
);

export const EVENTS = knownKinds("event", "content.part tool.call tool.result step.begin step.end");

export const PARTS = knownKinds("part", "text think");
