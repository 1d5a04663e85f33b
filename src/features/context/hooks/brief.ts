import { lastArchived, projectOf } from "../../../catalog/sessions";
import { describeError } from "../../../platform/errors";
import { type Host, loadHost } from "../../../platform/host";
import { debug } from "../../../platform/log";
import { oneLine } from "../../../session/text";
import { citedId, hotLines } from "../../knowledge/memory/recall";
import { hookWantsContext, isContextOff, projectContext } from "../../knowledge/notes/context";
import { quoted, sessionLine } from "../quote";

const SESSIONS = 5;
/** Claude Code passes on no more than 10,000 characters of what a hook prints. */
const MEMORY_BYTES = 2000;
const NOTE_BYTES = 1200;

/** A part that cannot be read costs that part alone. */
async function part(name: string, read: () => string | undefined | Promise<string | undefined>): Promise<string> {
  try {
    return (await read()) ?? "";
  } catch (error) {
    debug("brief failed", { name, error: describeError(error) });
    return "";
  }
}

function sessionLines(host: Host, project: string, ownId: string | undefined): string[] {
  const others = lastArchived(host, { project }, SESSIONS + 1).filter(({ id }) => id !== ownId);
  return others
    .slice(0, SESSIONS)
    .flatMap((session) => [
      sessionLine(session, citedId(session.id)),
      ...(session.lastWords ? [`  last words: ${oneLine(session.lastWords, 160)}`] : []),
    ]);
}

/** What an agent is told as a session starts in `directory`. It is empty when there is nothing to tell. */
export async function startBrief(host: Host, directory: string, ownId?: string): Promise<string> {
  if (isContextOff(host.env.CW_CONTEXT)) return "";
  const project = projectOf(directory).root;
  const sessions = await part("sessions", () => sessionLines(host, project, ownId).join("\n"));
  const memories = await part("memories", () => hotLines(host, project, MEMORY_BYTES).join("\n"));
  const notes = await part("notes", async () =>
    hookWantsContext(host) ? projectContext(await loadHost(host), directory, { noteBytes: NOTE_BYTES })?.markdown : "",
  );
  const more = "For more, use the cw MCP tools (read-session, search-sessions) or run cw load --session ID.";
  return [
    sessions && `${quoted("Recent sessions of coding agents in this project, from cw", sessions)}\n${more}`,
    memories && quoted("Memories from earlier sessions", memories),
    notes,
  ]
    .filter(Boolean)
    .join("\n\n");
}
