import type { ContractAgent } from "../agent";
import { claude } from "./claude";
import { codebuddy } from "./codebuddy";
import { codex } from "./codex";
import { kimi } from "./kimi";

export const contractAgents: ContractAgent[] = [claude, codex, kimi, codebuddy];
