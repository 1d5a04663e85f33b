// A new session is briefed once: by `cw TOOL`, else by the start hook, else in the MCP server's instructions.
import type { Host } from "../../../platform/host";

/** A launch knows by this heading that the user has pasted a briefing into the prompt. */
export const BRIEFING_HEADING = "# Earlier work in ";

export function isContextOff({ env }: Host): boolean {
  return /^(?:0|off|no|false)$/i.test(env.CW_CONTEXT?.trim() ?? "");
}

/** `cw TOOL` sets this variable for an agent whose system prompt has the briefing. */
export function isBriefedAtLaunch({ env }: Host): boolean {
  return env.CW_CONTEXT_ATTACHED === "1";
}
