import { existsSync } from "node:fs";
import { isDirectory } from "../../../platform/files";
import { type Env, expandPath, type Host } from "../../../platform/host";
import type { Session } from "../../../session/model";
import type { LaunchFlags, LaunchPlan } from "../../agent";
import { isInDatabase, type SessionTable } from "../../formats/opencode";
import { promptArguments, promptFlag, refuseFlag, splitPrompt, when } from "../../kit/arguments";
import { activeDatabase } from "./paths";
import { databaseEnvironment, installedTable, neededTable, OpenCodeProgram } from "./program";

/** The screen of 1.x drops a prompt when it opens an existing session, so there the prompt is run first. */
function reopen(table: SessionTable, options: string[], prompt: string, env?: Env): LaunchPlan {
  const argv = ["opencode", ...options];
  if (!prompt || table === "session_v2") return { argv: [...argv, ...promptFlag("--prompt", prompt)], env };
  const notice = "the screen of OpenCode 1 cannot resume on a prompt, so it runs in print mode first";
  return { argv, env, before: { argv: ["opencode", "run", ...options, ...promptArguments(prompt)], env }, notice };
}

export async function launchOpenCode(flags: LaunchFlags, host: Host): Promise<LaunchPlan> {
  refuseFlag("opencode", "--add-dir", flags.addDirs.length > 0);
  const options = [
    ...when(flags.continue, "-c"),
    ...when(flags.model, "-m", flags.model),
    ...when(flags.yolo, "--auto"),
  ];
  if (flags.print) return { argv: ["opencode", "run", ...options, ...flags.rest] };
  // OpenCode's screen takes a plain word for a directory.
  const split = splitPrompt(flags);
  const { prompt, others } = isDirectory(expandPath(host, split.prompt)) ? { prompt: "", others: flags.rest } : split;
  const table = flags.model || (flags.continue && prompt) ? await installedTable(host) : undefined;
  refuseFlag("the screen of OpenCode 2", "-m", flags.model && table === "session_v2", "add -p, or choose it there");
  if (table && flags.continue) return reopen(table, [...options, ...others], prompt);
  return { argv: ["opencode", ...options, ...promptFlag("--prompt", prompt), ...others] };
}

/** 2.x silently opens an empty session for an id that it lacks, and both versions silently open a stale copy. */
export async function resumeOpenCode({ id, source }: Session, prompt: string, host: Host): Promise<LaunchPlan> {
  const options = ["-s", id];
  if (!source || !(isInDatabase(source) || existsSync(activeDatabase(host)))) return reopen("session", options, prompt);
  const env = databaseEnvironment(source.path, host);
  if (!prompt && !env.OPENCODE_DB && !neededTable(source)) return { argv: ["opencode", ...options] };
  const hint = `cw resume ${id} --via native carries it into a new session`;
  const { table } = await OpenCodeProgram.holding(source, host, hint);
  // The background service of 2.x stays on the database that it started with.
  return reopen(table, [...options, ...when(env.OPENCODE_DB && table === "session_v2", "--standalone")], prompt, env);
}
