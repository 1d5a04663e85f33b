import { UsageError } from "../platform/errors";
import { suggestion } from "../platform/suggest";
import type { Agent } from "./agent";
import { aider } from "./aider";
import { amp } from "./amp";
import { antigravity } from "./antigravity";
import { claude } from "./claude";
import { cline } from "./cline";
import { codebuddy } from "./codebuddy";
import { codebuddyDesktop, codebuddyVscode } from "./codebuddy-gui";
import { codex } from "./codex";
import { continueDev } from "./continue";
import { copilot } from "./copilot";
import { copilotChat } from "./copilot-chat";
import { crush } from "./crush";
import { cursor } from "./cursor";
import { devin } from "./devin";
import { droid } from "./droid";
import { gajae } from "./gajae";
import { gemini } from "./gemini";
import { goose } from "./goose";
import { imported } from "./imported";
import { kilo } from "./kilo";
import { kimi } from "./kimi";
import { kiro } from "./kiro";
import { opencode } from "./opencode";
import { pi } from "./pi";
import { qwen } from "./qwen";
import { roo } from "./roo";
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
  cline,
  roo,
  kilo,
  continueDev,
  gajae,
  devin,
  copilotChat,
  cursor,
  aider,
  goose,
  amp,
  droid,
  kiro,
  antigravity,
  crush,
  imported,
  codebuddyVscode,
  codebuddyDesktop,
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
