// Some tool calls are part of the conversation: the agent proposes a plan or asks a question, and the user decides. This
// file turns those calls and their results into messages, and follows the calls that run subagents and keep task lists.
import { checklist, type Fields, firstString, isFields, parseInput, plainText, type Task } from "./calls";
import type { Message } from "./model";
import { firstAnswer, type InjectedText } from "./prompts";

/** A draft is a message that has yet to be given its time and turn. */
export type Draft = Omit<Message, "time" | "turn">;

export interface Outcome {
  callId?: string;
  failed?: boolean;
  /** A store may record the answers to a question apart from the result's text, in a list or by question. */
  answers?: unknown;
}

type OpenCall =
  | { sort: "plan"; shown: boolean }
  | { sort: "question" | "subagent" }
  | { sort: "task"; id?: string; text?: string; status?: string };

/** The state is plain data, which a checkpoint keeps. */
export interface ExchangeState {
  /** These calls have had no result yet. Each key is a `#` and a call's id. */
  open: Record<string, OpenCall>;
  tasks: (Task & { id: string })[];
}

/** Fields alone cannot tell these tools from an MCP server's that takes a `question` or a `prompt`. */
const TOOLS = new Map(
  Object.entries({
    plan: "ExitPlanMode exit_plan_mode ExitSpecMode create_plan CreatePlan",
    question: "AskUserQuestion ask_user_question AskUser ask_user request_user_input question AskQuestion",
    subagent: "Agent agent Task task invoke_agent read_agent",
    task: "TaskCreate TaskUpdate",
  }).flatMap(([sort, names]) => names.split(" ").map((name) => [name, sort] as const)),
);

/** The result of an approved plan may repeat it, with the user's edits. */
const APPROVED_PLAN = /^## Approved Plan( \(edited by user\))?:\n/m;

function optionLine(option: unknown): string {
  if (!isFields(option)) return `- ${plainText(option)}`;
  const parts = [option.label ?? option.title ?? option.text ?? option.const, option.description, option.preview];
  return `- ${parts.filter(Boolean).map(plainText).join(": ")}`;
}

/** A question may hold further ones, as a list or as the properties of a JSON Schema. */
export function questionText(asked: Fields): string {
  const schema = isFields(asked.requestedSchema) ? asked.requestedSchema.properties : undefined;
  const further: unknown[] = [asked.questions, isFields(schema) && Object.values(schema)].find(Array.isArray) ?? [];
  const options = [asked.options ?? asked.choices ?? asked.follow_up ?? asked.enum ?? asked.oneOf ?? []].flat();
  const words = firstString(asked, ["question", "message", "prompt", "questionnaire", "description", "title"]);
  const own = [words, ...options.map(optionLine)].filter(Boolean).join("\n");
  return [own, ...further.filter(isFields).map(questionText)].filter(Boolean).join("\n\n");
}

/** A lone answer stands as it was given. Each of several follows its question, where the store names that. */
function answerText(answers: [question: string | undefined, answer: unknown][]): string {
  const given = answers.flatMap(([question, answer]) => {
    const text = plainText(isFields(answer) && "answers" in answer ? answer.answers : answer).trim();
    return text ? { question: /^\d*$/.test(question ?? "") ? "" : `${question} → `, text } : [];
  });
  return given.map(({ question, text }) => (given.length > 1 ? question : "") + text).join("\n");
}

export function verdict(approved: boolean, callId?: string): Draft {
  return {
    role: "user",
    kind: "verdict",
    text: approved ? "Approved the plan." : "Rejected the plan.",
    approved,
    callId,
  };
}

export class Exchanges {
  readonly state: ExchangeState;

  constructor(
    private readonly rules: InjectedText[],
    saved?: ExchangeState,
  ) {
    this.state = saved ? structuredClone(saved) : { open: {}, tasks: [] };
  }

  /** The result is the plan or question that a call holds. Any other call stays a call. */
  call(tool: string | undefined, rawInput: unknown, callId: string | undefined): Draft | undefined {
    const sort = TOOLS.get(tool ?? "");
    if (!sort) return undefined;
    const parsed = parseInput(rawInput);
    const input = isFields(parsed) ? parsed : {};
    const kind = sort === "plan" || sort === "question" ? sort : undefined;
    const text = sort === "plan" ? firstString(input, ["plan", "summary"])?.trim() : kind && questionText(input);
    if (callId !== undefined) this.state.open[`#${callId}`] = openCall(sort, input, Boolean(text));
    return text ? { role: "assistant", kind, text, callId } : undefined;
  }

  /** Only a result that this holds for can be more than a result, so the text of no other need be made. */
  concerns({ callId, failed }: Outcome): boolean {
    return Boolean(failed) || `#${callId}` in this.state.open;
  }

  result(text: string, { callId, failed, answers }: Outcome): Draft[] {
    const call = this.state.open[`#${callId}`];
    delete this.state.open[`#${callId}`];
    const result: Draft = { role: "result", text, callId, failed: failed || undefined };
    const refusal = firstAnswer(this.rules, (rule) => rule.refusal?.exec(text));
    if (refusal) {
      const words = refusal.groups?.feedback?.trim();
      const feedback: Draft[] = words ? [{ role: "user", kind: "feedback", text: words, callId }] : [];
      const at = words ? text.lastIndexOf(words) : text.length;
      const refused = { ...result, text: text.slice(0, at).trimEnd(), failed: true };
      if (call?.sort !== "plan") return [refused, ...feedback];
      return [...(call.shown ? [] : [refused]), verdict(false, callId), ...feedback];
    }
    if (!call || failed) return [result];
    if (call.sort === "plan") return /\bapproved\b/i.test(text) ? approval(call.shown, result) : [result];
    if (call.sort === "task") return [this.changeTasks(call, result)];
    if (call.sort === "question") {
      const words = this.answersIn(text, answers);
      return [words ? { role: "user", kind: "answer", text: words, callId } : result];
    }
    return [this.rules.some(({ launch }) => launch?.test(text)) ? result : { ...result, kind: "subagent" }];
  }

  private answersIn(text: string, recorded: unknown): string {
    const answers = recorded ?? (parseInput(text) as Fields).answers;
    if (typeof answers === "object" && answers) return answerText(Object.entries(answers));
    const matches = this.rules.flatMap((rule) => (rule.answers ? [...text.matchAll(rule.answers)] : []));
    return answerText(matches.map(({ groups }) => [groups?.question, groups?.answer]));
  }

  /** Each of these calls changes one task, so its result is given as the whole list. */
  private changeTasks({ id, text, status }: OpenCall & { sort: "task" }, result: Draft): Draft {
    let { tasks } = this.state;
    if (id === undefined) {
      const created = /#(\w+)/.exec(result.text)?.[1];
      if (!created || !text) return result;
      // The agent empties a list that is all done.
      if (tasks.every((task) => task.status === "completed")) tasks = [];
      tasks = [...tasks.filter((task) => task.id !== created), { id: created, text, status: "pending" }];
    } else {
      if (!tasks.some((task) => task.id === id)) return result;
      const changed = (task: Task & { id: string }) => ({ id, text: text ?? task.text, status: status ?? task.status });
      tasks = tasks.map((task) => (task.id === id ? changed(task) : task)).filter((task) => task.status !== "deleted");
    }
    this.state.tasks = tasks;
    return { ...result, action: "todo", text: checklist(tasks) };
  }
}

function openCall(sort: string, input: Fields, shown: boolean): OpenCall {
  if (sort === "plan") return { sort, shown };
  if (sort !== "task") return { sort: sort === "question" ? sort : "subagent" };
  const id = input.taskId === undefined ? undefined : String(input.taskId);
  return { sort, id, text: firstString(input, ["subject"]), status: firstString(input, ["status"]) };
}

/** The plan is taken from the result when the call did not hold it, or the user changed it. */
function approval(shown: boolean, result: Draft): Draft[] {
  const { text, callId } = result;
  const heading = APPROVED_PLAN.exec(text);
  const plan = heading && (!shown || heading[1]) ? text.slice(heading.index + heading[0].length).trim() : "";
  const drafts: Draft[] = shown ? [] : [{ ...result, text: text.slice(0, heading?.index).trimEnd() }];
  if (plan) drafts.push({ role: "assistant", kind: "plan", text: plan, callId });
  return [...drafts, verdict(true, callId)];
}
