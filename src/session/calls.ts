// Agents name their tools differently but shape the input alike, so a call is recognised by its fields.

import { posix, win32 } from "node:path";
import type { Message } from "./model";
import { parseIfValid } from "./text";

export type Fields = Record<string, unknown>;
export type CallText = Pick<Message, "text" | "action" | "files">;

const PATH_KEYS = [
  "file_path",
  "filePath",
  "filepath",
  "path",
  "notebook_path",
  "target_file",
  "TargetFile",
  "relativeWorkspacePath",
];
const OLD_KEYS = ["old_string", "oldString", "old_str", "oldText", "old_text", "oldStr", "search", "TargetContent"];
const NEW_KEYS = [
  "new_string",
  "newString",
  "new_str",
  "newText",
  "replace",
  "new_source",
  "content",
  "contents",
  "file_text",
  "new_text",
  "newStr",
  "code_edit",
  "changes",
  "CodeContent",
  "ReplacementContent",
];
const PATCH_KEYS = ["patch", "patchText", "diff", "input"];
const COMMAND_KEYS = ["command", "cmd", "CommandLine"];

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function firstString(fields: Fields, keys: string[]): string | undefined {
  for (const key of keys) if (typeof fields[key] === "string") return fields[key];
  return undefined;
}

/** Values are given as they were written, because JSON's escapes would hide a quote or a newline from search. */
export function plainText(value: unknown): string {
  if (Array.isArray(value)) return value.map(plainText).join("\n");
  if (!isFields(value)) return String(value ?? "");
  return Object.entries(value)
    .map(([key, field]) => `${key}: ${plainText(field)}`)
    .join("\n");
}

export function diffLines(sign: "-" | "+", text: string | undefined): string {
  return text ? `\n${sign}${text.replace(/\n$/, "").replaceAll("\n", `\n${sign}`)}` : "";
}

function patchCall(patch: string | undefined): CallText | undefined {
  if (!patch?.includes("*** Begin Patch")) return undefined;
  const files = [...patch.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm)];
  return files.length > 0 ? { action: "edit", text: patch, files: files.map((file) => file[1] as string) } : undefined;
}

function editCall(input: Fields): CallText | undefined {
  const path = firstString(input, PATH_KEYS);
  const patch = firstString(input, PATCH_KEYS);
  if (!path) return patchCall(patch);
  const edits = ([input.edits, input.ReplacementChunks].find(Array.isArray) ?? [input])
    .filter(isFields)
    .filter((edit) => firstString(edit, NEW_KEYS) !== undefined)
    .map((edit) => diffLines("-", firstString(edit, OLD_KEYS)) + diffLines("+", firstString(edit, NEW_KEYS)));
  if (edits.length > 0) return { action: "edit", text: path + edits.join("\n@@"), files: [path] };
  return input.patch || input.diff ? { action: "edit", text: `${path}\n${patch}`, files: [path] } : undefined;
}

function shellCall(input: Fields): CallText | undefined {
  const argv = Array.isArray(input.command) ? input.command.map(String) : undefined;
  const script = Array.isArray(input.commands) ? plainText(input.commands) : firstString(input, COMMAND_KEYS);
  const command = argv ? (/^-l?c$/.test(argv[1] ?? "") ? argv[2] : argv.join(" ")) : script;
  if (command === undefined || "path" in input) return undefined;
  const purpose = typeof input.description === "string" ? `\n# ${input.description}` : "";
  return patchCall(command) ?? { action: "shell", text: command + purpose };
}

export interface Task {
  text: string;
  status: string;
}

export function checklist(tasks: Task[]): string {
  const box = (status: string): string =>
    /^(?:completed|done|x)$/i.test(status) ? "x" : /^cancell?ed$/i.test(status) ? "-" : " ";
  return tasks.map(({ text, status }) => `- [${box(status)}] ${text.trim().replace(/\s+/g, " ")}`).join("\n");
}

/** Droid and Roo Code give the list as lines such as `1. [pending] Run the tests`. */
function tasksInLines(list: string): Task[] {
  return list.split("\n").flatMap((line) => {
    const [, status = "", text = ""] = /^\s*(?:(?:\d+[.)]|[-*]) +)?(?:\[([\w -]{0,12})\] *)?(.*)/.exec(line) ?? [];
    return text.trim() ? { text, status } : [];
  });
}

function todoCall(input: Fields): CallText | undefined {
  if (typeof input.todos === "string") {
    const todos = parseIfValid(input.todos);
    return Array.isArray(todos) ? todoCall({ todos }) : { action: "todo", text: checklist(tasksInLines(input.todos)) };
  }
  const items = input.todos ?? input.plan;
  if (!Array.isArray(items)) return undefined;
  const tasks = items.filter(isFields).map((item) => ({
    text: firstString(item, ["content", "step", "title", "description"]) ?? "",
    status: String(item.status),
  }));
  return { action: "todo", text: checklist(tasks) };
}

/** A recorded path belongs to the OS that the session ran on, which need not be this one. */
export function absolutePath(path: string, cwd: string | undefined): string {
  if (!cwd || win32.isAbsolute(path)) return path;
  return (cwd.startsWith("/") ? posix : win32).join(cwd, path);
}

/** A tool call's input may be an object, a JSON string or free text. */
export function parseInput(input: unknown): unknown {
  return (typeof input === "string" && input.startsWith("{") && parseIfValid(input)) || input;
}

export function describeCall(rawInput: unknown): CallText {
  const input = parseInput(rawInput);
  const known = isFields(input)
    ? (editCall(input) ?? shellCall(input) ?? todoCall(input))
    : typeof input === "string" && patchCall(input);
  return known || { text: plainText(input) };
}
