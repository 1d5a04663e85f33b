import { UsageError } from "../platform/errors";
import type { Agent } from "./agent";
import { claude } from "./claude";
import { codebuddy } from "./codebuddy";
import { codex } from "./codex";
import { documentedAgents } from "./documented";
import { kimi } from "./kimi";
import { step } from "./step";
import { workbuddy } from "./workbuddy";
import { zcode } from "./zcode";

export const agents: Agent[] = [claude, codex, kimi, step, codebuddy, workbuddy, zcode, ...documentedAgents];

export function findAgent(name: string | undefined): Agent | undefined {
  return agents.find((agent) => agent.name === name);
}

export function requireAgent(name: string): Agent {
  const agent = findAgent(name.toLowerCase());
  if (!agent)
    throw new UsageError(`unknown tool "${name}"`, `use one of ${agents.map((known) => known.name).join(", ")}`);
  return agent;
}
