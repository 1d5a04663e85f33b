import type { Mark } from "../../../catalog/sessions";
import { markSessions } from "../../../features/tidy/marks";
import { type Command, defineCommand } from "../command";
import { print } from "../output";
import { everySession, withCatalog } from "../sessions";
import { describeSession } from "./consent";

function marking(name: string, mark: Mark, done: string, details: string): Command {
  return defineCommand({
    usage: "REF...",
    details,
    options: {},
    examples: [`cw ${name} 3`, `cw ${name} 327e2ad9 97946bc7`],
    run: ({ host, words }) =>
      withCatalog(host, async (catalog) => {
        const sessions = await everySession(catalog, words);
        await markSessions(catalog, sessions, mark, !name.startsWith("un"));
        for (const session of sessions) print(`${done}  ${describeSession(session)}`);
      }),
  });
}

export const pin = marking("pin", "pinned", "Pinned", "A pin follows the session's thread. cw unpin undoes it.");
export const unpin = marking("unpin", "pinned", "Unpinned", "It undoes cw pin.");
export const hide = marking(
  "hide",
  "hidden",
  "Hidden",
  "A search still finds them, and --all lists them. cw unhide undoes it.",
);
export const unhide = marking(
  "unhide",
  "hidden",
  "Shown again",
  "It undoes cw hide. cw sessions --all numbers the hidden sessions.",
);
