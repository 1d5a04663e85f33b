import { type Message, type Stage, type StopReason, startsTurn } from "./model";

export interface CommandRun {
  command: string;
  callId?: string;
  /** The outcome is missing while no result has been recorded. `seq` is that of the result. */
  outcome?: { failed: boolean; output: string; seq?: number };
}

const RECENT_COMMANDS = 5;
const RECENT_FAILURES = 2;
/** A test or a build that fails matters for longer than a search that found nothing. */
const CHECK = /test|spec\b|check|lint|build|\b(?:tsc|make|vet|clippy|mypy|jest|tox)\b/;

/** A call's text may end with its purpose, which differs from one run of a command to the next. */
function commandLine({ command }: CommandRun): string {
  return command.replace(/\n# .*$/, "");
}

function isOpen(line: string): boolean {
  return line.startsWith("- [ ]");
}

function taskOf(line: string): string {
  return line.slice("- [ ] ".length);
}

/** Gives the open items of a task list, without their boxes. */
export function openTasks(checklist: string): string[] {
  return checklist.split("\n").filter(isOpen).map(taskOf);
}

/** Gives the stage that a message brings the work to, if it says anything of that. */
export function stageAfter(message: Pick<Message, "role" | "kind" | "text" | "tool" | "callId">): Stage | undefined {
  const { role, kind, text, tool, callId } = message;
  if (startsTurn(message)) return "unanswered";
  if (role === "assistant") return kind === "question" ? "asking" : kind === "plan" ? "proposing" : "replied";
  // Words that the user gave to a command such as /compact set the agent to no work.
  if (kind === "feedback" && text.startsWith("/")) return undefined;
  // The user may run a command by themselves, which says nothing of the agent.
  return role === "user" || (role === "call" && (tool !== "shell" || callId !== undefined)) ? "working" : undefined;
}

/** The state of the work is what was edited, what was run, what is left to do, and where the agent stopped. */
export class WorkState {
  stage: Stage = "replied";
  /** The agent broke off for this reason, and has done nothing since. */
  stop: StopReason | undefined;
  /** The most recently edited file comes last. */
  private readonly files = new Set<string>();
  private readonly recent: CommandRun[] = [];
  private failures: CommandRun[] = [];
  private checklist: string[] = [];
  /** These to-dos were open when the work left an earlier session, and no list has named them since. */
  private inherited: string[] = [];
  private readonly taskDetails = new Map<string, string>();
  /** An edit counts once it is known not to have failed. */
  private readonly unconfirmed = new Map<string | undefined, string[]>();

  add(message: Message): void {
    const { role, action, text, callId, failed = false, files, seq } = message;
    const stage = stageAfter(message);
    if (stage) [this.stage, this.stop] = [stage, undefined];
    else if (message.kind === "stop") this.stop = message.reason ?? "error";
    if (action === "todo") this.setTodos(text.split("\n").filter(Boolean));
    if (role === "call") {
      const [, task, details] = /^subject: (.*)\ndescription: ([\s\S]*?)(?=\nactiveForm: |$)/.exec(text) ?? [];
      if (task && details && details !== task) this.taskDetails.set(task, details);
      if (files) this.unconfirmed.set(callId, [...(this.unconfirmed.get(callId) ?? []), ...files]);
      if (action === "shell") this.addRun({ command: text, callId });
    } else if (role === "result") {
      if (!failed) this.addFiles(this.unconfirmed.get(callId) ?? []);
      this.unconfirmed.delete(callId);
      const run = this.recent.findLast((one) => one.callId === callId && !one.outcome);
      if (run) this.settle(Object.assign(run, { outcome: { failed, output: text, seq } }));
    }
  }

  addFiles(files: string[]): void {
    for (const file of files) {
      this.files.delete(file);
      this.files.add(file);
    }
  }

  addRun(run: CommandRun): void {
    if (this.recent.push(run) > RECENT_COMMANDS) this.recent.shift();
    if (run.outcome) this.settle(run);
  }

  setTodos(lines: string[]): void {
    const tasks = new Set(lines.map(taskOf));
    this.checklist = lines;
    this.inherited = this.inherited.filter((line) => !tasks.has(taskOf(line)));
  }

  /** The next agent starts a list of its own, which does not close what was open on this one. */
  changeSession(): void {
    this.inherited = this.openTodos();
  }

  /** Edits with no recorded result are included: some stores record none. */
  editedFiles(): string[] {
    return [...new Set([...this.files, ...[...this.unconfirmed.values()].flat()])];
  }

  lastCommands(): CommandRun[] {
    return this.recent;
  }

  /** These are the latest commands that failed and have not passed since. */
  failingCommands(): CommandRun[] {
    return this.failures;
  }

  openTodos(): string[] {
    return this.todos().filter(isOpen);
  }

  /** The latest list comes whole, after what earlier sessions left open. */
  todos(): string[] {
    return [...this.inherited.filter((line) => !this.checklist.includes(line)), ...this.checklist];
  }

  /** Some agents describe a task at more length than its line on the list. */
  detailsOf(todo: string): string | undefined {
    return isOpen(todo) ? this.taskDetails.get(taskOf(todo)) : undefined;
  }

  private settle(run: CommandRun): void {
    const others = this.failures.filter((one) => commandLine(one) !== commandLine(run));
    const failing = run.outcome?.failed ? [...others, run] : others;
    const checks = failing.filter((one) => CHECK.test(commandLine(one))).slice(-RECENT_FAILURES);
    this.failures = failing.filter((one, at) => checks.includes(one) || at >= failing.length - RECENT_FAILURES);
  }
}
