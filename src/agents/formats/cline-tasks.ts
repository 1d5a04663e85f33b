// The Cline, Roo Code and Kilo Code extensions keep each task in <storage>/tasks/<id>/.
import { basename } from "node:path";
import { stampOf } from "../../platform/cursor";
import type { Source } from "../../session/model";
import type { Transcript } from "../../session/transcript";
import type { Format } from "../agent";
import { readBeside } from "../kit/documents";
import { child, type StoreScan } from "../kit/scan";
import { contentBlocksFormat } from "./content-blocks";

export const clineFormat: Format = { revision: 0, formats: [contentBlocksFormat] };

export function discoverTasks(scan: StoreScan): void {
  const folders = scan.folders.map((storage) => child(storage, "tasks"));
  for (const task of folders.flatMap((tasks) => scan.list(tasks).map((id) => child(tasks, id)))) {
    const id = basename(task);
    const source =
      scan.addFile(id, child(task, "api_conversation_history.json")) ??
      scan.addFile(id, child(task, "claude_messages.json"));
    const screen = source && scan.stat(child(task, "ui_messages.json"));
    if (!screen) continue;
    source.stamp += stampOf(screen);
    source.mtime = Math.max(source.mtime, screen.mtimeMs);
  }
}

export async function readTask(source: Source, out: Transcript): Promise<void> {
  await (await import("./cline")).readClineTask(source, out);
}

export async function taskParent({ path }: Source): Promise<string | undefined> {
  return readBeside<{ parentTaskId: string }>(path, "history_item.json").parentTaskId;
}
