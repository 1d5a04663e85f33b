import { UsageError } from "../platform/errors";
import { suggestion } from "../platform/suggest";
import type { Agent } from "./agent";
import { claude } from "./claude";
import { codebuddy } from "./codebuddy";
import { codex } from "./codex";
import { copilot } from "./copilot";
import { documentedAgents } from "./documented";
import { gemini } from "./gemini";
import { kimi } from "./kimi";
import { opencode } from "./opencode";
import { pi } from "./pi";
import { qwen } from "./qwen";
import { step } from "./step";
import { workbuddy } from "./workbuddy";
import { zcode } from "./zcode";

export const agents: Agent[] = [
  claude,
  codex,
  kimi,
  step,
  codebuddy,
  workbuddy,
  zcode,
  pi,
  gemini,
  qwen,
  opencode,
  copilot,
  ...documentedAgents,
];

const NAMES_IN_HINT = 4;

export function findAgent(name: string | undefined): Agent | undefined {
  return agents.find((agent) => agent.name === name);
}

export function requireAgent(name: string): Agent {
  const agent = findAgent(name.toLowerCase());
  if (agent) return agent;
  const names = agents.map((known) => known.name);
  const some = `use one of ${names.slice(0, NAMES_IN_HINT).join(", ")}, or another that cw scan lists`;
  throw new UsageError(`unknown tool "${name}"`, suggestion(name, names) ?? some);
}
