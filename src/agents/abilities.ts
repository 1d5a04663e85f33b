import type { Session } from "../session/model";
import { findAgent } from "./registry";

/** Only an agent with a writer can be given a session back, and never a subagent's run. */
export function canRebuild({ tool, parent }: Pick<Session, "tool" | "parent">): boolean {
  return Boolean(findAgent(tool)?.write) && !parent;
}
