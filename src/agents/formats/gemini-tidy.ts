// Gemini CLI and early Qwen Code share a chat format, whose sessions are changed and deleted here.
import { join } from "node:path";
import { listDir } from "../../platform/files";
import type { Source } from "../../session/model";
import { appendRecords, type NewMessage, setJsonFields } from "../kit/write";
import { type ChatHeader, chatId, type Part, projectFolder, SHORT_ID } from "./gemini";

export function imageParts({ images = [] }: NewMessage): Part[] {
  return images.map(({ mediaType, data }) => ({ inlineData: { mimeType: mediaType, data } }));
}

/** The summary is what the picker shows, and Gemini never replaces one that is there. */
export function renameChat({ path }: Source, title: string): void {
  const name: ChatHeader = { summary: title, userTitle: title };
  if (path.endsWith(".jsonl")) appendRecords(path, [{ $set: name }]);
  else setJsonFields(path, name);
}

/** The files are what `gemini --delete-session` removes, and upgrades' copies, which would take the session's place. */
export function chatFiles(source: Source): string[] {
  const { root, id, path } = source;
  const copies = listDir(join(root, "tmp")).flatMap((project) => {
    const chats = join(root, "tmp", project, "chats");
    return listDir(chats)
      .filter((name) => name.includes(`-${id.slice(0, SHORT_ID)}.json`))
      .map((name) => join(chats, name))
      .filter((copy) => copy !== path && id.startsWith(chatId(copy)));
  });
  return [path, ...copies, ...ownPaths(source)];
}

/** These folders, and one log, are named after the session. The folder of its runs comes first. */
export function ownPaths(source: Source): string[] {
  const { id } = source;
  // The id comes from inside the file, and one such as "chats" must not name a folder.
  if (!/^[0-9a-f-]{36}$/i.test(id)) return [];
  const names = [join("chats", id), join("tool-outputs", `session-${id}`), join("logs", `session-${id}.jsonl`), id];
  return names.map((name) => join(projectFolder(source), name));
}
