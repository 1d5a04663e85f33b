// No agent may see the user's sessions unless the user named it as a judge.
import type { Agent } from "../../../agents/agent";
import { agents } from "../../../agents/registry";
import { UsageError } from "../../../platform/errors";
import type { Host } from "../../../platform/host";
import { findProgram } from "../../../platform/process";
import type { JudgeAgent } from "./run";

function canJudge(agent: Agent): agent is JudgeAgent {
  return Boolean(agent.judge && agent.program);
}

export function installedJudges(host: Host): JudgeAgent[] {
  return agents.filter(canJudge).filter((agent) => findProgram(host, agent.program));
}

export function judgesNamed(names: string[]): JudgeAgent[] {
  const able = agents.filter(canJudge);
  return [...new Set(names.map((name) => name.trim().toLowerCase()))].map((name) => {
    const agent = able.find((candidate) => candidate.name === name);
    if (agent) return agent;
    throw new UsageError(`"${name}" cannot be a judge`, `use one of ${able.map((known) => known.name).join(", ")}`);
  });
}

/** Gives the judges for a run, in the order to try them: those of `--judge`, else those of the config. It may be empty. */
export function chosenJudges(host: Host, flag?: string): JudgeAgent[] {
  return judgesNamed(flag?.split(",") ?? host.config.judges ?? []);
}
