import { join } from "node:path";
import { listDir, statOf } from "../../../platform/files";
import { openForeignDatabase } from "../../../platform/sqlite";
import { isFields, parseInput, plainText } from "../../../session/calls";
import type { Source } from "../../../session/model";
import { textOf } from "../../../session/text";
import type { Transcript } from "../../../session/transcript";
import { readEach, realTitle, storedTime, workspaceDirectory } from "../../kit/documents";
import { type Bubble, bubblesOf, type Composer, type ToolData, VALUE_BY_KEY } from "./composers";

const USER_BUBBLE = 1;

/** Each workspace's list of conversations is kept while its database is unchanged, as many sessions ask in a row. */
const workspaceLists = new Map<string, { mtime: number; list: string }>();

function composerList(path: string): string {
  try {
    const mtime = statOf(path)?.mtimeMs;
    if (mtime === undefined) return "";
    if (workspaceLists.get(path)?.mtime !== mtime) {
      using db = openForeignDatabase(path);
      const sql = "SELECT CAST(value AS TEXT) AS list FROM ItemTable WHERE key = 'composer.composerData'";
      workspaceLists.set(path, { mtime, list: db.query<{ list: string }, []>(sql).get()?.list ?? "" });
    }
    return workspaceLists.get(path)?.list ?? "";
  } catch {
    // A damaged workspace costs its sessions their directory, and nothing else.
    return "";
  }
}

/** Older conversations do not name their workspace, but the workspace lists them. */
function listingWorkspace({ path, id }: Source): string | undefined {
  const storage = join(path, "..", "..", "workspaceStorage");
  const hash = listDir(storage).find((name) => composerList(join(storage, name, "state.vscdb")).includes(`"${id}"`));
  return hash && workspaceDirectory(join(storage, hash));
}

/** The lines that two versions of a file open and end with are no part of the change. */
function changedLines(before: string, after: string): { old_string: string; new_string: string } {
  const [old, now] = [before.split("\n"), after.split("\n")];
  let [start, end] = [0, 0];
  while (start < Math.min(old.length, now.length) && old[start] === now[start]) start++;
  while (start + end < Math.min(old.length, now.length) && old.at(-1 - end) === now.at(-1 - end)) end++;
  const middle = (lines: string[]): string => lines.slice(start, lines.length - end).join("\n");
  return { old_string: middle(old), new_string: middle(now) };
}

/** `edit_file_v2` has its text in the call, or in rows that hold the file before and after. */
function editInput(
  { rawArgs, params }: ToolData,
  result: unknown,
  rowText: (key: string) => string | undefined,
): object {
  const input = Object.assign({}, ...[params, rawArgs].map(parseInput).filter(isFields));
  const [before, after] = ["beforeContentId", "afterContentId"].map((field) => {
    const key = isFields(result) && result[field];
    return typeof key === "string" && key.startsWith("composer.content.") ? rowText(key) : undefined;
  });
  if (before && after !== undefined) return { ...input, ...changedLines(before, after) };
  const text = after ?? textOf(input.streamingContent);
  return text.includes("*** Begin Patch") ? { ...input, patch: text } : { content: text, ...input };
}

function readTool(out: Transcript, tool: ToolData, time: number, rowText: (key: string) => string | undefined): void {
  const { name, toolCallId: callId, rawArgs, params, result, status } = tool;
  const parsed = typeof result === "string" && result.startsWith("{") ? (out.parseRow(result) ?? result) : result;
  out.call(name, name === "edit_file_v2" ? editInput(tool, parsed, rowText) : rawArgs || params, time, callId);
  const { output, contents, exitCode } = (parsed ?? {}) as { output?: string; contents?: string; exitCode?: number };
  const failed = status === "error" || Boolean(exitCode);
  if (parsed || failed) out.result(plainText(output ?? contents ?? parsed), time, { callId, failed });
}

export function readComposer(source: Source, out: Transcript): void {
  using db = openForeignDatabase(source.path);
  const row = db.query<{ json: string | null }, [string]>(VALUE_BY_KEY);
  const rowText = (key: string): string | undefined => row.get(key)?.json ?? undefined;
  const stored = <Shape>(key: string): Shape | undefined => out.parseRow<Shape>(rowText(key) ?? "null");
  const composer = stored<Composer>(`composerData:${source.id}`);
  if (!composer) throw new Error(`session ${source.id} is damaged or no longer in it`);
  Object.assign(out.facts, {
    cwd: composer.workspaceIdentifier?.uri?.fsPath ?? listingWorkspace(source),
    name: realTitle(composer.name),
    model: composer.modelConfig?.modelName,
    archived: composer.isArchived,
    started: storedTime(composer.createdAt),
    updated: source.mtime,
  });
  const parent = composer.subagentInfo?.parentComposerId;
  if (parent) out.subagentOf(parent);

  readEach(out, bubblesOf(composer), (header) => {
    const { type, text, createdAt, toolFormerData } =
      stored<Bubble>(`bubbleId:${source.id}:${header.bubbleId}`) ?? header;
    const time = storedTime(createdAt);
    if (type === USER_BUBBLE) out.prompt(text, time);
    else out.reply(text, time);
    if (toolFormerData?.name) readTool(out, toolFormerData, time, rowText);
  });
}
