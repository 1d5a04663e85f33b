import { rmSync } from "node:fs";
import { join } from "node:path";
import { listDir, writeAtomic } from "../../../platform/files";
import type { Source } from "../../../session/model";
import type { NewSession } from "../../agent";
import {
  copyFolder,
  copyTranscript,
  createTranscript,
  createWhole,
  type JsonRecord,
  type Move,
  movedDirectory,
  type NewMessage,
} from "../../kit/write";
import { type CopilotEvent, EVENTS, readWorkspace, requireFolder, SESSIONS, WORKSPACE } from "./read";

function writeWorkspace(folder: string, fields: object): void {
  writeAtomic(join(folder, WORKSPACE), `${Bun.YAML.stringify(fields, null, 2)}\n`);
}

function messageEvents(messages: NewMessage[]): object[] {
  return messages.map(({ role, text, time, images }) => ({
    type: `${role}.message`,
    timestamp: new Date(time).toISOString(),
    data: {
      messageId: crypto.randomUUID(),
      content: text,
      attachments: images?.map(({ mediaType, data }) => ({ type: "blob", mimeType: mediaType, data })),
    },
  }));
}

function chained(events: object[], after: unknown = null): object[] {
  const ids = events.map(() => crypto.randomUUID());
  return events.map((event, at) => ({ ...event, id: ids[at], parentId: ids[at - 1] ?? after }));
}

/** The files are written directly, since `copilot sessions import` cannot keep the id of a rebuilt session. */
export async function writeCopilot(session: NewSession): Promise<string> {
  const { root, cwd, title, messages, id = crypto.randomUUID() } = session;
  const startTime = new Date(messages[0]?.time ?? Date.now()).toISOString();
  const start = { sessionId: id, version: 1, producer: "crossweave", copilotVersion: "0.0.0", startTime };
  const events = [
    { type: "session.start", timestamp: startTime, data: { ...start, context: { cwd } } },
    ...messageEvents(messages),
  ];
  await createWhole(join(root, SESSIONS, id), (draft) => {
    createTranscript(join(draft, EVENTS), chained(events));
    const times = { created_at: startTime, updated_at: new Date().toISOString() };
    writeWorkspace(draft, { id, cwd, name: title, user_named: true, summary_count: 0, ...times });
  });
  return id;
}

/** /rename writes the same fields. */
export function renameCopilot(source: Source, name: string): void {
  const folder = requireFolder(source);
  writeWorkspace(folder, { id: source.id, ...readWorkspace(folder), name, user_named: true });
}

/** The repository's root moves with the project only if it is the project. Copilot finds any other by itself. */
function movedRoot(root: unknown, { from, to }: Move): string | undefined {
  return root === from ? to : undefined;
}

export async function migrateCopilot(source: Source, move: Move): Promise<string> {
  const folder = requireFolder(source);
  const { root, sequel, id = crypto.randomUUID() } = move;
  await createWhole(join(root, SESSIONS, id), async (draft) => {
    copyFolder(folder, draft);
    for (const name of listDir(draft)) if (name === EVENTS || name.startsWith("inuse.")) rmSync(join(draft, name));
    let last: unknown;
    const edit = ({ type, id: eventId, data = {} }: CopilotEvent & JsonRecord): void => {
      last = eventId ?? last;
      if (type === "session.start") data.sessionId = id;
      const place = type === "session.context_changed" ? data : data.context;
      if (place && "cwd" in place)
        Object.assign(place, { cwd: movedDirectory(place.cwd, move), gitRoot: movedRoot(place.gitRoot, move) });
    };
    await copyTranscript(
      source.path,
      join(draft, EVENTS),
      edit,
      sequel && (() => chained(messageEvents(sequel), last)),
    );
    const workspace = readWorkspace(folder);
    writeWorkspace(draft, { ...workspace, id, cwd: move.to, git_root: movedRoot(workspace.git_root, move) });
  });
  return id;
}
