import type { Agent } from "./agent";
import { aider } from "./aider";
import { amp } from "./amp";
import { antigravity } from "./antigravity";
import { cline } from "./cline";
import { codebuddyDesktop, codebuddyVscode } from "./codebuddy-gui";
import { continueDev } from "./continue";
import { copilotChat } from "./copilot-chat";
import { crush } from "./crush";
import { cursor } from "./cursor";
import { devin } from "./devin";
import { droid } from "./droid";
import { gajae } from "./gajae";
import { goose } from "./goose";
import { imported } from "./imported";
import { kilo } from "./kilo";
import { kiro } from "./kiro";
import { roo } from "./roo";

/** Agents that cw reads from their documented formats. Each loads its reader only when it has a session to read. */
export const documentedAgents: Agent[] = [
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
