// pi (checked against 1.11.0) and Step Code keep each session in <encoded cwd>/<time>_<id>.jsonl.
import { basename, dirname, win32 } from "node:path";
import { imagesIn } from "../../session/images";
import { knownKinds } from "../../session/kinds";
import type { Source } from "../../session/model";
import { timeOf } from "../../session/text";
import type { Transcript } from "../../session/transcript";
import type { Agent, Format, SharedFlags, Start } from "../agent";
import { appendSystemPrompt, ownThenPrompt, refuseFlag, when } from "../kit/arguments";
import { JUDGE_ROLE } from "../kit/judging";
import { child, type StoreScan } from "../kit/scan";

export const piFormat: Format = { revision: 1 };

interface PiUsage {
  input?: number;
  output?: number;
  cacheRead?: number;
  cacheWrite?: number;
  cost?: { total?: number };
}

interface PiMessage {
  usage?: PiUsage;
  role?: string;
  content?: string | { type?: string; text?: string; id?: string; name?: string; arguments?: unknown }[];
  model?: string;
  toolCallId?: string;
  isError?: boolean;
  command?: string;
  output?: string;
  exitCode?: number;
  stopReason?: string;
  errorMessage?: string;
}

export interface PiRecord {
  type?: string;
  id?: string;
  parentId?: string | null;
  timestamp?: string;
  cwd?: string;
  /** This is the path of the file that this one was forked from. */
  parentSession?: string;
  title?: string;
  name?: string;
  summary?: string;
  message?: PiMessage;
  /** A compaction, or another request that is no message, has its usage here. */
  usage?: PiUsage;
  model?: string;
}

const RECORDS = knownKinds(
  "record",
  `session message session_info compaction branch_summary usage context_edit custom custom_message label model_change
  thinking_level_change`,
);
const ROLES = knownKinds(
  "role",
  "user assistant toolResult bashExecution branchSummary compactionSummary custom system",
);
const BLOCKS = knownKinds("block", "text image toolCall thinking");

function idOfFile(name: string): string | undefined {
  return /^(?:[\dTZ-]+_)?(.+)\.jsonl$/.exec(name)?.[1];
}

/** A header names the file of the session that its own was forked or spawned from. */
export function parentIn(header: PiRecord | undefined): string | undefined {
  return header?.parentSession && idOfFile(win32.basename(header.parentSession));
}

/** `folder` holds a folder for each project or, when the user has named it as the session folder, the files. */
export function discoverPiSessions(scan: StoreScan, folder = scan.root, depth = 0): void {
  for (const name of scan.list(folder)) {
    const id = idOfFile(name);
    if (id) scan.addListed(id, folder, name);
    else if (depth === 0) discoverPiSessions(scan, child(folder, name), 1);
  }
}

/** `/skill:x args` is stored as the skill's whole text, then the arguments. */
function collapseSkill(text: string | undefined): string | undefined {
  return text?.replace(/^<skill name="([^"]+)"[\s\S]*<\/skill>\s*/, "/skill:$1 ");
}

function readMessage(out: Transcript, message: PiMessage, time: string | undefined): void {
  const { role, content = [] } = message;
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
  out.meet(ROLES, role);
  for (const block of blocks) out.meet(BLOCKS, block.type);
  if (role === "user") {
    const texts = blocks.map((block) => collapseSkill(block.text));
    out.prompt(texts, time, { images: out.markImages(imagesIn(content)) });
  } else if (role === "toolResult") out.result(content, time, { callId: message.toolCallId, failed: message.isError });
  else if (role === "bashExecution") {
    out.call("shell", { command: message.command }, time);
    out.result(message.output, time, { failed: Boolean(message.exitCode) });
  } else if (role === "assistant") {
    out.facts.model = message.model;
    for (const block of blocks) {
      if (block.type === "text") out.reply(block.text, time);
      else if (block.type === "toolCall") out.call(block.name, block.arguments, time, block.id);
    }
    if (message.stopReason === "aborted") out.interruption(time);
    else if (message.stopReason === "error") out.failure(message.errorMessage, time);
  }
}

/** An entry's id is short, and tells requests apart only together with its time. */
function readUsage(out: Transcript, { id, timestamp: time, model, message, usage = message?.usage }: PiRecord): void {
  if (!usage) return;
  const { input, output, cacheRead, cacheWrite, cost } = usage;
  out.usage({ id: `${id} ${time}`, time, model, input, output, cacheRead, cacheWrite, cost: cost?.total });
}

export async function readPi(source: Source, out: Transcript): Promise<void> {
  const { facts } = out;
  let parent: string | undefined;
  await out.follow<PiRecord>(source.path, (record) => {
    const { type, id, timestamp } = record;
    out.meet(RECORDS, type);
    parent ??= parentIn(record);
    if (type === "session")
      Object.assign(facts, { cwd: record.cwd, started: timeOf(timestamp), autoTitle: record.title });
    else if (id) out.branches.link(id, record.parentId);
    if (type === "message") readMessage(out, record.message ?? {}, timestamp);
    else if (type === "session_info") facts.name = record.name;
    else if (type === "compaction") out.recap(record.summary, timestamp);
    // This sums up only the branch that was left, so it must not take the place of the latest recap.
    else if (type === "branch_summary" && record.summary) out.report({ text: record.summary }, timestamp);
    readUsage(out, record);
  });
  if (parent && facts.hidden === "subagent") facts.parent = parent;
  else if (parent) facts.origin = { kind: "fork", id: parent };
  // The folder's name is a last resort, because it cannot tell a dash from a slash.
  facts.cwd ||= /^-(-.*)--$/.exec(basename(dirname(source.path)))?.[1]?.replaceAll("-", "/");
}

export const PI_JUDGE_FLAGS = [
  "-p",
  "--no-session",
  "--no-tools",
  "--no-extensions",
  "--no-skills",
  "--no-prompt-templates",
  "--no-context-files",
  "--system-prompt",
  JUDGE_ROLE,
];

/** A leading `@` would attach the file of that name. */
function piWords({ own, prompt }: Start): string[] {
  return ownThenPrompt({ own, prompt: prompt.startsWith("@") ? ` ${prompt}` : prompt });
}

/** Step Code is a fork of pi, and has these members in common with it. `yolo` is what the program takes for -y. */
export function piFamily(
  program: string,
  rootVariable: string,
  yolo: string[],
): Pick<Agent, "discover" | "read"> & Partial<Agent> {
  const command = (flags: SharedFlags, ...choosing: string[]): string[] => {
    refuseFlag(program, "--add-dir", flags.addDirs.length > 0, "leave it out, as its tools reach any folder");
    const model = when(flags.model, "--model", flags.model);
    return [program, ...when(flags.print, "-p"), ...choosing, ...model, ...when(flags.yolo, ...yolo)];
  };
  return {
    program,
    rootVariable,
    transcriptFolder: ".",
    discover: discoverPiSessions,
    formats: [piFormat],
    read: readPi,
    launch: (flags) => ({ argv: [...command(flags, ...when(flags.continue, "-c")), ...flags.rest] }),
    // A path resumes from anywhere. Given an id in another directory, pi offers to fork, and Step Code finds nothing.
    resume: ({ source, id }, start) => ({
      argv: [...command(start, "--session", source?.path ?? id), ...piWords(start)],
    }),
    settings: { remembered: true, model: (recorded) => recorded },
    picker: ["--resume"],
    instructions: appendSystemPrompt,
    seed: (start) => ({ argv: [...command(start), ...piWords(start)] }),
    rename: async (source, title) => (await import("./pi-write")).renamePi(source, title),
    migrate: async (...args) => (await import("./pi-write")).migratePi(...args, rootVariable),
    files: (source) => [source.path],
    originals: { files: () => [] },
  };
}
