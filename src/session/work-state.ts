import type { Message } from "./model";

export interface CommandRun {
  command: string;
  callId?: string;
  /** The outcome is missing while no result has been recorded. */
  outcome?: { failed: boolean; output: string };
}

const RECENT_COMMANDS = 5;

/** The state of the work is what was edited, what was run, and what is left to do. */
export class WorkState {
  /** The most recently edited file comes last. */
  private readonly files = new Set<string>();
  private readonly recent: CommandRun[] = [];
  private lastFailure: CommandRun | undefined;
  private checklist = "";
  /** An edit counts once it is known not to have failed. */
  private readonly unconfirmed = new Map<string | undefined, string[]>();

  add({ role, action, text, callId, failed = false, files }: Message): void {
    if (action === "todo") this.checklist = text;
    if (role === "call") {
      if (files) this.unconfirmed.set(callId, [...(this.unconfirmed.get(callId) ?? []), ...files]);
      if (action === "shell" && this.recent.push({ command: text, callId }) > RECENT_COMMANDS) this.recent.shift();
    } else if (role === "result") {
      if (!failed) this.confirm(callId);
      this.unconfirmed.delete(callId);
      const run = this.recent.findLast((one) => one.callId === callId && !one.outcome);
      if (!run) return;
      run.outcome = { failed, output: text };
      if (failed) this.lastFailure = run;
      else if (this.lastFailure?.command === run.command) this.lastFailure = undefined;
    }
  }

  /** Edits with no recorded result are included: some stores record none. */
  editedFiles(): string[] {
    return [...new Set([...this.files, ...[...this.unconfirmed.values()].flat()])];
  }

  /** The last command that failed and has not passed since is kept, ahead of the most recent few. */
  commands(): CommandRun[] {
    return this.lastFailure && !this.recent.includes(this.lastFailure)
      ? [this.lastFailure, ...this.recent]
      : this.recent;
  }

  openTodos(): string[] {
    return this.checklist.split("\n").filter((line) => line.startsWith("- [ ]"));
  }

  private confirm(callId: string | undefined): void {
    for (const file of this.unconfirmed.get(callId) ?? []) {
      this.files.delete(file);
      this.files.add(file);
    }
  }
}
