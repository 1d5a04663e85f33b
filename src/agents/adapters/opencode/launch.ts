import { existsSync } from "node:fs";
import { isDirectory } from "../../../platform/files";
import { type Env, expandPath, type Host } from "../../../platform/host";
import type { Session } from "../../../session/model";
import type { LaunchFlags, LaunchPlan, SharedFlags, Start } from "../../agent";
import { isInDatabase, type SessionTable } from "../../formats/opencode";
import { ownThenPrompt, promptFlag, refuseFlag, splitPrompt, when } from "../../kit/arguments";
import { activeDatabase } from "./paths";
import { databaseEnvironment, installedTable, neededTable, OpenCodeProgram } from "./program";

function optionsOf(flags: SharedFlags): string[] {
  refuseFlag("opencode", "--add-dir", flags.addDirs.length > 0);
  return [...when(flags.model, "-m", flags.model), ...when(flags.yolo, "--auto")];
}

function refuseScreenModel(table: SessionTable | undefined, { model }: SharedFlags): void {
  refuseFlag("the screen of OpenCode 2", "-m", model && table === "session_v2", "add -p, or choose it there");
}

/** The screen of 1.x drops a prompt when it opens an existing session, so there the prompt is run first. */
function reopen(table: SessionTable, choosing: string[], start: Start, env?: Env): LaunchPlan {
  const options = [...choosing, ...optionsOf(start)];
  const run = { argv: ["opencode", "run", ...options, ...ownThenPrompt(start)], env };
  if (start.print) return run;
  refuseScreenModel(table, start);
  const argv = ["opencode", ...options, ...start.own];
  if (!start.prompt || table === "session_v2") return { argv: [...argv, ...promptFlag("--prompt", start.prompt)], env };
  const notice = "the screen of OpenCode 1 cannot resume on a prompt, so it runs in print mode first";
  return { argv, env, before: run, notice };
}

export async function launchOpenCode(flags: LaunchFlags, host: Host): Promise<LaunchPlan> {
  const options = [...when(flags.continue, "-c"), ...optionsOf(flags)];
  if (flags.print) return { argv: ["opencode", "run", ...options, ...flags.rest] };
  // OpenCode's screen takes a plain word for a directory.
  const split = splitPrompt(flags);
  const { prompt, others } = isDirectory(expandPath(host, split.prompt)) ? { prompt: "", others: flags.rest } : split;
  const table = flags.model || (flags.continue && prompt) ? await installedTable(host) : undefined;
  refuseScreenModel(table, flags);
  if (table && flags.continue) return reopen(table, ["-c"], { ...flags, prompt, own: others });
  return { argv: ["opencode", ...options, ...promptFlag("--prompt", prompt), ...others] };
}

/** 2.x silently opens an empty session for an id that it lacks, and both versions silently open a stale copy. */
export async function resumeOpenCode({ id, source }: Session, start: Start, host: Host): Promise<LaunchPlan> {
  const options = ["-s", id];
  if (!source || !(isInDatabase(source) || existsSync(activeDatabase(host)))) return reopen("session", options, start);
  const env = databaseEnvironment(source.path, host);
  const isSameInBoth = !start.prompt && !start.model && !env.OPENCODE_DB && !neededTable(source);
  if (isSameInBoth) return reopen("session", options, start);
  const hint = `cw resume ${id} --via native carries it into a new session`;
  const { table } = await OpenCodeProgram.holding(source, host, hint);
  // The background service of 2.x stays on the database that it started with.
  return reopen(table, [...options, ...when(env.OPENCODE_DB && table === "session_v2", "--standalone")], start, env);
}

export function seedOpenCode(start: Start): LaunchPlan {
  const options = optionsOf(start);
  if (start.print) return { argv: ["opencode", "run", ...options, ...ownThenPrompt(start)] };
  return { argv: ["opencode", ...options, ...promptFlag("--prompt", start.prompt), ...start.own] };
}
