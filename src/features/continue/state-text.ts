// A handoff closes with the state of the work. This file words it, and reads it back from an earlier handoff.
import { Git } from "../../platform/git";
import type { Host } from "../../platform/host";
import { fold } from "../../session/excerpt";
import type { StateSection } from "../../session/handoff-text";
import type { Stage, StopReason } from "../../session/model";
import { sanitize } from "../../session/text";
import type { CommandRun, WorkState } from "../../session/work-state";

const [FILES, COMMANDS, FAILING, TODOS] = ["Files edited", "Last commands", "Still failing", "To-dos"];
const COMMAND_CHARS = 400;

export interface Checkout {
  /** There is no branch when HEAD is detached. */
  branch: string | null;
  /** Each is a line of `git status --short`. */
  uncommitted: string[];
}

/** There is no checkout outside a repository, or without git. */
export async function checkoutAt(host: Host, cwd: string): Promise<Checkout | undefined> {
  try {
    const git = await Git.open(host, cwd);
    const options = ["--porcelain", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=dirty", "-z"];
    const [head = "", ...uncommitted] = (await git.list(["status", ...options])).map(sanitize);
    const branch = /^## (?:No commits yet on )?(\S+?)(?:\.\.\.|$)/.exec(head)?.[1] ?? null;
    return { branch, uncommitted };
  } catch {
    return undefined;
  }
}

function runText({ command, outcome }: CommandRun): string {
  const verdict = outcome ? (outcome.failed ? "FAILED" : "succeeded") : "no result recorded";
  return `$ ${fold(command, COMMAND_CHARS)}\n[${verdict}]`;
}

/** The section that matters most comes last. `isAbove` says that the target has a run's output in its own records. */
export function stateSections(
  state: WorkState,
  checkout: Checkout | undefined,
  isAbove: (run: CommandRun) => boolean,
): StateSection[] {
  const failing = state.failingCommands();
  const others = state.lastCommands().filter((run) => !failing.includes(run));
  const todos = state.todos().flatMap((todo) => [todo, state.detailsOf(todo)?.replace(/^/gm, "  ") ?? []].flat());
  const place = checkout && (checkout.branch ? `On branch ${checkout.branch}` : "On no branch");
  const changes = checkout?.uncommitted.length
    ? ["Uncommitted:", ...checkout.uncommitted]
    : ["Nothing is uncommitted."];
  const sections: [heading: string, lines: string[]][] = [
    ["The checkout now", place ? [place, ...changes] : []],
    [FILES, state.editedFiles()],
    [COMMANDS, others.map(runText)],
    ...failing.map((run): [string, string[]] => [
      FAILING,
      [runText(run), isAbove(run) ? "(Its output is above.)" : (run.outcome?.output.trim() ?? "")],
    ]),
    [TODOS, todos],
  ];
  return sections.flatMap(([heading, lines]) => (lines.length > 0 ? { heading, body: lines.join("\n") } : []));
}

/** Takes up the state that an earlier handoff closed with, which is all that is left of it when its source is gone. */
export function adoptState(state: WorkState, sections: StateSection[]): void {
  for (const { heading, body } of sections) {
    const lines = body.split("\n");
    if (heading === FILES) state.addFiles(lines.filter((line) => !/^(?:\.\.\.\[|\(and \d)/.test(line)));
    // cw 0.1.0 lists only the open ones.
    else if (heading === TODOS || heading === "Open to-dos")
      state.setTodos(lines.filter((line) => line.startsWith("- [")));
    for (const text of heading === COMMANDS ? body.split(/\n(?=\$ )/) : heading === FAILING ? [body] : []) {
      const [, command, verdict, output = ""] = /^\$ (.*?)\n\[(FAILED|succeeded)\]\n?(.*)/s.exec(text) ?? [];
      if (command) state.addRun({ command, outcome: { failed: verdict === "FAILED", output } });
    }
  }
  if (sections.length > 0) state.changeSession();
}

const STOPS: Record<StopReason, string> = {
  "rate-limit": "stopped at a rate limit",
  error: "stopped on an error",
  interrupted: "was interrupted by the user",
};

const STAGES: Record<Stage, [ending: string, next?: string]> = {
  unanswered: ["stopped before it replied", "The user's last prompt was never answered, so it is the one to answer."],
  working: ["stopped in the middle of a turn", "The work on the user's last prompt is unfinished."],
  asking: ["was waiting for the user", "Its last question is still open."],
  proposing: ["was waiting for the user", "Its last plan has not been approved."],
  replied: ["had finished its turn"],
};

/** Says why an agent stopped, and what that leaves to do. */
export function endingOf({ stop, stage }: WorkState, label: string): string {
  const [ending, next] = STAGES[stop && stage === "replied" ? "working" : stage];
  return [`${label} ${stop ? STOPS[stop] : ending}.`, next].filter(Boolean).join(" ");
}
