import type { Agent } from "./agent";

export const documentedAgents: Agent[] = [];
