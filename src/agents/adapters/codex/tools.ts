// Codex records a command up to twice: the model's call with truncated output, and an event with all of the output.
// Current models also wrap their commands in a JavaScript `exec` call. Each command should come out once, whole.
import { diffLines } from "../../../session/calls";
import { imagesIn } from "../../../session/images";
import { isAllElements, tagged } from "../../../session/prompts";
import { parseIfValid, textOf } from "../../../session/text";
import type { Transcript } from "../../../session/transcript";
import type { Payload } from "./records";
import { callsInScript } from "./script";

/** An `exec` script is held back in case events report what it ran. */
interface Script {
  id?: string;
  input: unknown;
  time?: string;
  /** A paginated file reports every command in an event, which may come long after the script's output. */
  paginated: boolean;
  /** Events have reported the work of these tools, with this many characters of output. */
  reported: { tools: string[]; chars: number };
}

interface Memo {
  /** These calls have had no output yet. The value says whether an event has already reported it. */
  open: Record<string, boolean>;
  script: Script;
  /** Events have reported this many `!command` lines that the model has yet to be told of. */
  untold: number;
}

/** A script prints this when it passes on what `exec_command` returned. */
interface CommandOutcome {
  exit_code?: number;
  output: string;
}

/** This leaves room for the lines that Codex puts around a script's output. */
const WRAPPER_CHARS = 300;

export function readCall(out: Transcript, item: Payload, time: string | undefined, paginated: boolean): void {
  const memo = out.memo<Memo>();
  const input = item.arguments ?? item.input ?? item.action;
  if (item.name === "exec" && item.type === "custom_tool_call") {
    if (memo.script) readScript(out, memo.script, undefined, time);
    memo.script = { id: item.call_id, input, time, paginated, reported: { tools: [], chars: 0 } };
    return;
  }
  out.call(item.name ?? item.type, input, time, item.call_id);
  if (item.call_id) memo.open = { ...memo.open, [item.call_id]: false };
}

function outcomesIn(output: unknown): CommandOutcome[] {
  return textOf(output)
    .split("\n")
    .flatMap((line) => (line.startsWith("{") && parseIfValid<CommandOutcome>(line)) || [])
    .filter((outcome) => typeof outcome.output === "string");
}

/** Each call that no event reported is read from the script's text. The script is shown if that leaves something out. */
function readScript(
  out: Transcript,
  { id, input, time, paginated, reported }: Script,
  output: unknown,
  endTime: unknown,
): void {
  const calls = callsInScript(String(input)).filter(({ tool }) => !reported.tools.includes(tool));
  const written = (tool: string): unknown[] => calls.flatMap((call) => (call.tool === tool && call.input) || []);
  const [commands, plans] = [paginated ? [] : written("exec_command"), written("update_plan")];
  const understood = commands.length + plans.length;
  const needsScript = calls.length > understood || understood + reported.tools.length === 0;
  if (needsScript) out.call("exec", input, time, id);
  for (const plan of plans) out.call("update_plan", plan, time);

  const { text, failed } = unwrapOutput(textOf(output));
  const outcomes = commands.length > 0 ? outcomesIn(output) : [];
  const paired = commands.length > 0 && outcomes.length === commands.length;
  for (const [at, command] of commands.entries()) {
    // Output that cannot be told apart by command is given as the last one's.
    const callId = !paired && !needsScript && at === commands.length - 1 ? id : `${id}.${at + 1}`;
    out.call("exec_command", command, time, callId);
    if (paired) out.result(outcomes[at]?.output, endTime, { callId, failed: Boolean(outcomes[at]?.exit_code) });
  }
  const shown = reported.chars + (paired ? JSON.stringify(outcomes).length : 0);
  const hasMore = needsScript || failed || (commands.length > 0 && !paired) || text.length > shown + WRAPPER_CHARS;
  if (output === undefined || !hasMore) return;
  const commandFailed = !paired && outcomes.some((outcome) => outcome.exit_code);
  out.result(text, endTime, { callId: id, failed: failed || commandFailed, images: imagesIn(output) });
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
  const { script } = memo;
  const reported = memo.open?.[callId];
  delete memo.open?.[callId];
  if (script?.id === callId) {
    memo.script = undefined;
    readScript(out, script, item.output, time);
  } else if (!reported) {
    const { text, failed } = unwrapOutput(textOf(item.output));
    out.result(text, time, { callId, failed, images: imagesIn(item.output) });
  }
}

/** In a legacy rollout, the only record of a `!command` line is the message that tells the model of it. */
export function readShellEscape(out: Transcript, message: string, time: string | undefined): void {
  if (!isAllElements(message, ["user_shell_command"])) return;
  const memo = out.memo<Memo>();
  if (memo.untold) memo.untold--;
  else {
    const { text, failed } = unwrapOutput(/\n<result>\n([\s\S]*)\n<\/result>/.exec(message)?.[1] ?? "");
    out.call("exec_command", { command: tagged(message, "command") }, time);
    out.result(text, time, { failed });
  }
}

/** A tool event reports a finished command or patch. */
export function readToolEvent(out: Transcript, event: Payload, time: string | undefined): void {
  const memo = out.memo<Memo>();
  const callId = event.call_id ?? event.id ?? "";
  if (event.source === "user_shell") memo.untold = (memo.untold ?? 0) + 1;
  if (memo.open && callId in memo.open) memo.open[callId] = true;
  else if (event.changes) {
    const diffs = Object.entries(event.changes).map(([path, { unified_diff, content, type }]) =>
      unified_diff ? `${path}\n${unified_diff}` : path + diffLines(type === "delete" ? "-" : "+", content),
    );
    const files = Object.keys(event.changes);
    out.describedCall("apply_patch", { action: "edit", text: diffs.join("\n"), files }, time, callId);
  } else out.call("exec_command", { command: event.command }, time, callId);

  const text = event.aggregated_output ?? textOf([event.stdout, event.stderr]);
  const failed =
    Boolean(event.exit_code) || event.success === false || /^(?:failed|declined)$/.test(event.status ?? "");
  out.result(text, time, { callId, failed });
  if (!memo.script) return;
  const { tools, chars } = memo.script.reported;
  const reporting = event.changes ? ["apply_patch"] : ["exec_command", "write_stdin"];
  memo.script.reported = { tools: [...new Set([...tools, ...reporting])], chars: chars + text.length };
}
