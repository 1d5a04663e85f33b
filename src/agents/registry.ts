import { UsageError } from "../platform/errors";
import { suggestion } from "../platform/suggest";
import type { Session } from "../session/model";
import { aider } from "./adapters/aider";
import { amp } from "./adapters/amp";
import { antigravity } from "./adapters/antigravity";
import { claude } from "./adapters/claude";
import { cline } from "./adapters/cline";
import { codebuddy } from "./adapters/codebuddy";
import { codebuddyDesktop, codebuddyVscode } from "./adapters/codebuddy-gui";
import { codex } from "./adapters/codex";
import { continueDev } from "./adapters/continue";
import { copilot } from "./adapters/copilot";
import { copilotChat } from "./adapters/copilot-chat";
import { crush } from "./adapters/crush";
import { cursor } from "./adapters/cursor";
import { devin } from "./adapters/devin";
import { droid } from "./adapters/droid";
import { gajae } from "./adapters/gajae";
import { gemini } from "./adapters/gemini";
import { goose } from "./adapters/goose";
import { imported } from "./adapters/imported";
import { kilo } from "./adapters/kilo";
import { kimi } from "./adapters/kimi";
import { kiro } from "./adapters/kiro";
import { opencode } from "./adapters/opencode";
import { pi } from "./adapters/pi";
import { qwen } from "./adapters/qwen";
import { roo } from "./adapters/roo";
import { step } from "./adapters/step";
import { workbuddy } from "./adapters/workbuddy";
import { zcode } from "./adapters/zcode";
import type { Agent } from "./agent";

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

/** Only an agent with a writer can be given a session back, and never a subagent's run or prompts alone. */
export function canRebuild({ tool, parent, hidden }: Pick<Session, "tool" | "parent" | "hidden">): boolean {
  return Boolean(findAgent(tool)?.write) && !parent && hidden !== "prompts-only";
}
