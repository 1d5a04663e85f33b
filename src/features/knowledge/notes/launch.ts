// An agent that `cw TOOL` starts is given the project's notes.

import type { Agent, LaunchFlags, LaunchPlan } from "../../../agents/agent";
import { describeError } from "../../../platform/errors";
import { plural } from "../../../platform/format";
import type { Host } from "../../../platform/host";
import { requireProgram, spawnOptions } from "../../../platform/process";
import { CONTEXT_HEADING, isContextOff, projectContext } from "./context";

/** `NOT_FRESH` holds the agent's own ways to reopen a session, or to start none. */
const NOT_FRESH = /^(?:-[rhvV]|--(?:resume|continue|print|session|fork|from-pr|teleport|help|version)(?:=.*)?)$/s;

function startsFreshSession({ print, continue: continues, rest }: LaunchFlags): boolean {
  const isSubcommand = /^[a-z][a-z-]*$/.test(rest[0] ?? "");
  return !print && !continues && !isSubcommand && !rest.some((word) => NOT_FRESH.test(word));
}

/** Adds the project's newest notes to a new interactive session's system prompt. They never stand in its way. */
export function withNotes(host: Host, agent: Agent, flags: LaunchFlags, plan: LaunchPlan): LaunchPlan {
  // cw's start hook reads these two variables, and gives the notes itself to an agent that has neither.
  if (flags.noContext) return { ...plan, env: { ...plan.env, CW_CONTEXT: "off" } };
  const attached = { ...plan, env: { ...plan.env, CW_CONTEXT_ATTACHED: "1" } };
  if (flags.rest.some((word) => word.includes(CONTEXT_HEADING))) return attached;
  if (!agent.instructions || isContextOff(host.env.CW_CONTEXT) || !startsFreshSession(flags)) return plan;
  const [program = "", ...args] = plan.argv;
  requireProgram(host, program);
  try {
    const context = projectContext(host, host.cwd);
    const added = context ? agent.instructions(context.markdown, flags.rest, host) : [];
    if (!context || added.length === 0) return plan;
    const notice = `starting with ${plural(context.notes.length, "note")} on ${context.project} (--no-context skips them)`;
    const extended = { ...attached, argv: [program, ...added, ...args], notice };
    // This throws for a batch file, which cannot be given such text.
    spawnOptions(host, extended);
    return extended;
  } catch (error) {
    return { ...plan, notice: `starting without notes (${describeError(error)})` };
  }
}
