// Claude Code, and the agents that copy it, tell the model in this way that a background task has ended.
import { leadingElements, type Report, tagged, unescaped } from "../../session/prompts";
import type { Format } from "../agent";

/** These sentences follow a notification, and tell the model what to do with it. */
const AFTER_NOTIFICATION =
  /^(?:$|Full transcript available at|Read the output file|Use the TaskOutput tool|\[SYSTEM NOTIF)/;

function reports(text: string): Report[] | undefined {
  const { elements, rest } = leadingElements(text, ["task-notification"]);
  if (elements.length === 0 || !AFTER_NOTIFICATION.test(rest)) return undefined;
  return elements.map(({ content }) => {
    // A result may itself quote a closing tag.
    const [start, end] = [content.indexOf("<result>"), content.lastIndexOf("</result>")];
    const result = start >= 0 && end > start ? content.slice(start + "<result>".length, end).trim() : "";
    const parts = [tagged(content, "summary"), result || tagged(content, "event")].flatMap((part) => part || []);
    return {
      text: parts.map(unescaped).join("\n\n") || content,
      sender: result ? "subagent" : undefined,
      callId: tagged(content, "tool-use-id"),
      failed: tagged(content, "status") === "failed",
    };
  });
}

export const taskNotifications: Format = { revision: 0, injected: { tags: ["task-notification"], reports } };
