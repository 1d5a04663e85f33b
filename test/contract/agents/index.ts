import type { ContractAgent } from "../agent";
import { claude } from "./claude";
import { codebuddy } from "./codebuddy";
import { codex } from "./codex";
import { copilot } from "./copilot";
import { gemini } from "./gemini";
import { kimi } from "./kimi";
import { opencode } from "./opencode";
import { pi } from "./pi";
import { qwen } from "./qwen";

export const contractAgents: ContractAgent[] = [claude, codex, kimi, codebuddy, pi, gemini, qwen, opencode, copilot];
