// An agent that `cw TOOL` starts is briefed, if the user keeps notes on the project.

import type { Agent, LaunchFlags, LaunchPlan } from "../../../agents/agent";
import { describeError } from "../../../platform/errors";
import { plural } from "../../../platform/format";
import type { Host } from "../../../platform/host";
import { requireProgram, spawnOptions } from "../../../platform/process";
import { namedVault } from "../../knowledge/notes/vault";
import { BRIEFING_HEADING, isContextOff } from "./wanted";

/** `NOT_FRESH` holds the agent's own ways to reopen a session, or to start none. */
const NOT_FRESH = /^(?:-[rhvV]|--(?:resume|continue|print|session|fork|from-pr|teleport|help|version)(?:=.*)?)$/s;

function startsFreshSession({ print, continue: continues, rest }: LaunchFlags): boolean {
  const isSubcommand = /^[a-z][a-z-]*$/.test(rest[0] ?? "");
  return !print && !continues && !isSubcommand && !rest.some((word) => NOT_FRESH.test(word));
}

/** Adds the briefing to a new interactive session's system prompt. It never stands in the session's way. */
export async function withBriefing(
  host: Host,
  agent: Agent,
  flags: LaunchFlags,
  plan: LaunchPlan,
): Promise<LaunchPlan> {
  // cw's start hook reads these two variables, and itself briefs an agent that has neither.
  if (flags.noContext) return { ...plan, env: { ...plan.env, CW_CONTEXT: "off" } };
  const attached = { ...plan, env: { ...plan.env, CW_CONTEXT_ATTACHED: "1" } };
  if (flags.rest.some((word) => word.includes(BRIEFING_HEADING))) return attached;
  if (!agent.instructions || isContextOff(host) || !startsFreshSession(flags)) return plan;
  const [program = "", ...args] = plan.argv;
  requireProgram(host, program);
  try {
    if (!namedVault(host)) return plan;
    const { project, notes, text, problems } = await (await import("./at-start")).briefingAtStart(host, host.cwd);
    const added = notes.length > 0 ? agent.instructions(text, flags.rest, host) : [];
    if (added.length === 0) return problems[0] ? { ...plan, notice: `starting without notes. ${problems[0]}` } : plan;
    const notice = `starting with a briefing and ${plural(notes.length, "note")} on ${project} (--no-context skips them)`;
    const extended = { ...attached, argv: [program, ...added, ...args], notice };
    // This throws for a batch file, which cannot be given such text.
    spawnOptions(host, extended);
    return extended;
  } catch (error) {
    return { ...plan, notice: `starting without notes (${describeError(error)})` };
  }
}
