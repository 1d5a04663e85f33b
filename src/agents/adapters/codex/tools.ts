// Codex records a command up to twice: the model's call with truncated output, and an event with all of the output.
// Current models also wrap their commands in a JavaScript `exec` call. Each command should come out once, whole.
import { diffLines } from "../../../session/calls";
import { parseIfValid, textOf } from "../../../session/text";
import type { Transcript } from "../../../session/transcript";
import type { Payload } from "./records";

interface Memo {
  /** These calls have had no output yet. The value says whether an event has already reported it. */
  open: Record<string, boolean>;
  /** An `exec` script is held back in case events report what it ran. `reported` counts their characters. */
  script: { id?: string; input: unknown; time?: string; reported?: number };
}

/** This leaves room for the lines that Codex puts around a script's output. */
const WRAPPER_CHARS = 300;

export function readCall(out: Transcript, item: Payload, time: string | undefined): void {
  const memo = out.memo<Memo>();
  const input = item.arguments ?? item.input ?? item.action;
  if (item.name === "exec" && item.type === "custom_tool_call") {
    flushScript(out);
    memo.script = { id: item.call_id, input, time };
    return;
  }
  out.call(item.name ?? item.type, input, time, item.call_id);
  if (item.call_id) memo.open = { ...memo.open, [item.call_id]: false };
}

function flushScript(out: Transcript): void {
  const memo = out.memo<Memo>();
  if (memo.script && memo.script.reported === undefined)
    out.call("exec", memo.script.input, memo.script.time, memo.script.id);
  memo.script = undefined;
}

/** The early format wraps output and exit code in a JSON string. */
function unwrapOutput(text: string): { text: string; failed: boolean } {
  const wrapper = text.startsWith('{"output":') && parseIfValid<{ output: unknown; metadata?: Payload }>(text);
  if (wrapper) return { text: textOf(wrapper.output), failed: Boolean(wrapper.metadata?.exit_code) };
  return { text, failed: /^(?:Process exited with code|Exit code:) -?[1-9]|^Script failed/m.test(text.slice(0, 400)) };
}

export function readOutput(out: Transcript, item: Payload, time: string | undefined): void {
  const memo = out.memo<Memo>();
  const callId = item.call_id ?? "";
  const { text, failed } = unwrapOutput(textOf(item.output));
  let reported = memo.open?.[callId] ?? false;
  delete memo.open?.[callId];
  if (memo.script?.id === callId) {
    reported = text.length <= (memo.script.reported ?? Number.NEGATIVE_INFINITY) + WRAPPER_CHARS;
    flushScript(out);
  }
  if (!reported) out.result(text, time, { callId, failed });
}

/** A tool event reports a finished command or patch. */
export function readToolEvent(out: Transcript, event: Payload, time: string | undefined): void {
  const memo = out.memo<Memo>();
  const callId = event.call_id ?? event.id ?? "";
  if (memo.open && callId in memo.open) memo.open[callId] = true;
  else if (event.changes) {
    const diffs = Object.entries(event.changes).map(([path, { unified_diff, content, type }]) =>
      unified_diff ? `${path}\n${unified_diff}` : path + diffLines(type === "delete" ? "-" : "+", content),
    );
    const files = Object.keys(event.changes);
    out.describedCall("apply_patch", { action: "edit", text: diffs.join("\n"), files }, time, callId);
  } else out.call("exec_command", { command: event.command }, time, callId);

  const text = event.aggregated_output ?? textOf([event.stdout, event.stderr]);
  out.result(text, time, { callId, failed: Boolean(event.exit_code) || event.status === "failed" });
  if (memo.script) memo.script.reported = (memo.script.reported ?? 0) + text.length;
}
