// Codex injects this text, which also reaches the agents that import its sessions.
import { plainText } from "../../session/calls";
import { leadingElements, type Report } from "../../session/prompts";
import { parseIfValid } from "../../session/text";
import type { Format } from "../agent";

export const APPROVAL_REVIEW = { hidden: "approval-review", autoTitle: "codex approval review" } as const;

/** The editor and the app put context under these headings, and what was typed under a last one. */
const CONTEXT_HEADINGS = [
  "# Files mentioned by the user:",
  "# Files pasted by the user:",
  "# Response annotations:",
  "# Context from my IDE setup:",
];
const REQUEST_HEADING = /^## My request(?: for Codex)?:/m;

function request(text: string): string | undefined {
  const heading = /^# [^\n]*:\n/.test(text) && REQUEST_HEADING.exec(text);
  return heading ? text.slice(heading.index + heading[0].length) : undefined;
}

function subagentNotifications(text: string): Report[] | undefined {
  const { elements, rest } = leadingElements(text, ["subagent_notification"]);
  if (elements.length === 0 || rest) return undefined;
  return elements.map(({ content }) => {
    const status = parseIfValid<{ status?: { completed?: unknown } }>(content)?.status;
    return { text: plainText(status?.completed ?? status ?? content), sender: "subagent" };
  });
}

export const codexText: Format = {
  revision: 0,
  injected: {
    tags: [
      "INSTRUCTIONS",
      "user_instructions",
      "environment_context",
      "codex_internal_context",
      "recommended_plugins",
      "user_shell_command",
      "turn_aborted",
      "subagent_notification",
    ],
    notices: {
      ...Object.fromEntries(CONTEXT_HEADINGS.map((heading) => [heading, /^\n+## /])),
      "# AGENTS.md instructions": /^[^\n]*\n+<INSTRUCTIONS>[\s\S]*<\/(?:INSTRUCTIONS|environment_context)>$/,
      "<permissions instructions>": /<\/permissions instructions>$/,
      "<image": /^(?: name=[^\n]*)?>$/,
      "</image>": /^$/,
      "[external unsupported block:": /^[^\n]*\]$/,
      "Loading latest updates...": /^$/,
    },
    unwrap: request,
    reports: subagentNotifications,
    machineRun: (prompt) =>
      /^The following is the Codex agent history (?:whose request action|added since)/.test(prompt)
        ? APPROVAL_REVIEW
        : undefined,
  },
};
