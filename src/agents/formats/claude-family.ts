// Claude Code, CodeBuddy and WorkBuddy keep projects/<slug>/<id>.jsonl, with subagent runs and oversized tool output in
// a folder <id>/ beside it. CodeBuddy Code also took its command line from Claude Code.
import { join } from "node:path";
import { stampOf } from "../../platform/cursor";
import { listDir, listFiles, readJsonIfValid } from "../../platform/files";
import type { Source } from "../../session/model";
import type { Agent, SharedFlags } from "../agent";
import { appendSystemPrompt, ownThenPrompt, when } from "../kit/arguments";
import { JUDGE_ROLE } from "../kit/judging";
import { registeredSessions } from "../kit/pid-markers";
import { child, type StoreScan } from "../kit/scan";
import { copyFolder, copyTranscript, type JsonRecord, type Move, movedDirectory, type NewMessage } from "../kit/write";

const EXTENSION = ".jsonl";

function discoverSubagents(scan: StoreScan, folder: string, parent: string): void {
  for (const name of scan.list(folder)) {
    const path = child(folder, name);
    if (name.startsWith("agent-") && name.endsWith(EXTENSION))
      scan.addListed(name.slice(0, -EXTENSION.length), folder, name, parent);
    else if (!name.includes(".") && scan.mayEnter(path)) discoverSubagents(scan, path, parent);
  }
}

/** `sidecar` names a file in a session's folder that its reader also reads. */
export function discoverProjects(scan: StoreScan, sidecar?: string): void {
  const projects = child(scan.root, "projects");
  for (const slug of scan.list(projects)) {
    const project = child(projects, slug);
    const names = scan.list(project);
    const folders = new Set(names.filter((name) => !name.includes(".")));
    for (const name of names) {
      if (!name.endsWith(EXTENSION)) continue;
      const id = name.slice(0, -EXTENSION.length);
      const source = scan.addListed(id, project, name);
      if (sidecar && folders.has(id)) source.stamp += stampOf(scan.stat(join(project, id, sidecar)));
    }
    for (const id of folders) scan.deferRuns(id, () => discoverSubagents(scan, join(project, id, "subagents"), id));
  }
}

export function sessionFolder(source: Source): string {
  return source.path.slice(0, -EXTENSION.length);
}

export function runDescription(source: Source): string | undefined {
  return readJsonIfValid<{ description?: string }>(`${sessionFolder(source)}.meta.json`)?.description;
}

export function toolResultFiles(source: Source): string[] {
  return listFiles(join(sessionFolder(source), "tool-results")).filter((path) => /\.(txt|json|log|md)$/.test(path));
}

function cleanupPeriodDays(root: string): number {
  return Number(readJsonIfValid<{ cleanupPeriodDays?: number }>(join(root, "settings.json"))?.cleanupPeriodDays ?? 30);
}

/** An agent may have left an older copy in another project's folder, which would take the session's place. */
function sessionFiles(source: Source): string[] {
  const slugs = listDir(join(source.root, "projects"));
  const paths = new Set([source.path, ...slugs.map((slug) => transcriptPath(source.root, slug, source.id))]);
  return [...paths].flatMap((path) => [path, sessionFolder({ ...source, path })]);
}

function filesBeside(source: Source): string[] {
  const folder = sessionFolder(source);
  const isOfRun = (path: string): boolean => /[\\/]agent-[^\\/]*\.(jsonl|meta\.json)$/.test(path);
  return [`${folder}.meta.json`, ...listFiles(folder).filter((path) => !isOfRun(path))];
}

export function transcriptPath(root: string, slug: string, id: string): string {
  return join(root, "projects", slug, id + EXTENSION);
}

/** The records of a transcript form a chain, each naming the one before it. */
export interface Chain {
  /** A record that is no part of the conversation has no link. */
  linkOf(record: JsonRecord): unknown;
  records(messages: NewMessage[], session: { id: string; cwd: string }, after?: unknown): object[];
}

export async function migrateProjectSession(source: Source, move: Move, slug: string, chain: Chain): Promise<string> {
  const { root, to: cwd, sequel, id = crypto.randomUUID() } = move;
  const path = transcriptPath(root, slug, id);
  copyFolder(sessionFolder(source), sessionFolder({ ...source, path }));
  let last: unknown;
  const edit = (record: JsonRecord): void => {
    record.cwd = movedDirectory(record.cwd, move);
    if (record.sessionId === source.id) record.sessionId = id;
    last = chain.linkOf(record) ?? last;
  };
  await copyTranscript(source.path, path, edit, sequel && (() => chain.records(sequel, { id, cwd }, last)));
  return id;
}

/** With --tools "" alone, MCP tools would still be sent. */
export const CLAUDE_JUDGE_FLAGS = [
  "-p",
  "--tools",
  "",
  "--no-session-persistence",
  "--strict-mcp-config",
  "--system-prompt",
  JUDGE_ROLE,
];

function options(flags: SharedFlags, ...choosing: string[]): string[] {
  return [
    ...when(flags.print, "-p"),
    ...choosing,
    ...when(flags.model, "--model", flags.model),
    // Without the `=`, the flag would take the prompt for a further directory.
    ...flags.addDirs.map((dir) => `--add-dir=${dir}`),
    ...when(flags.yolo, "--dangerously-skip-permissions"),
  ];
}

/** Claude Code and CodeBuddy Code have these members in common, apart from the spelling of two flags. */
export function claudeFamily(program: string, resumeFlag: string, continueFlag: string): Partial<Agent> {
  return {
    program,
    transcriptFolder: "projects",
    sideFiles: toolResultFiles,
    retentionDays: cleanupPeriodDays,
    launch: (flags) => ({ argv: [program, ...options(flags, ...when(flags.continue, continueFlag)), ...flags.rest] }),
    resume: ({ id }, start) => ({ argv: [program, ...options(start, resumeFlag, id), ...ownThenPrompt(start)] }),
    picker: [resumeFlag],
    instructions: appendSystemPrompt,
    seed: (start) => ({ argv: [program, ...options(start), ...ownThenPrompt(start)] }),
    files: sessionFiles,
    originals: { files: filesBeside },
    markers: registeredSessions,
    takesImages: () => true,
  };
}
