// 1.x and 2.x are both `opencode` and share one database, but each sees only its own tables in it.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchFolder } from "../../../platform/drafts";
import { CwError } from "../../../platform/errors";
import { statOf } from "../../../platform/files";
import type { Env, Host } from "../../../platform/host";
import { cachePath } from "../../../platform/own-files";
import { capture, spawnOptions } from "../../../platform/process";
import { openForeignDatabase } from "../../../platform/sqlite";
import type { Source } from "../../../session/model";
import { oneLine, parseIfValid } from "../../../session/text";
import { isInDatabase, type SessionTable, sessionRows, sessionTables } from "../../formats/opencode";
import { activeDatabase } from "./paths";

export const VERSION_OF: Record<SessionTable, string> = { session: "1.x", session_v2: "2.x" };
const TIMEOUT_MS = 120_000;

export function databaseIn(root: string, host: Host): string {
  const active = activeDatabase(host);
  if (root === active || root === dirname(active)) return active;
  return statOf(root)?.isFile() ? root : join(root, "opencode.db");
}

export function databaseEnvironment(database: string, host: Host): Env {
  return database === activeDatabase(host) ? {} : { OPENCODE_DB: database };
}

/** Asking OpenCode for its version takes up to a second, so it is done only where the version matters. */
export async function installedTable(host: Host): Promise<SessionTable> {
  const { stdout } = await capture(host, { argv: ["opencode", "--version"], cwd: host.home });
  const major = /(\d+)\.\d+/.exec(stdout)?.[1];
  if (!major) throw new CwError("opencode --version gave no version", "check that opencode runs by itself");
  return Number(major) >= 2 ? "session_v2" : "session";
}

/** A table is needed when only its version has the session as it now stands. Otherwise either version will do. */
export function neededTable({ path, id }: Source): SessionTable | undefined {
  using db = openForeignDatabase(path);
  const [current, other] = sessionRows(db, id);
  // Until 2.x has made its tables it has yet to copy the 1.x sessions, and it does so when it starts.
  const shared = other ? other.time_updated === current?.time_updated : !sessionTables(db).includes("session_v2");
  return shared ? undefined : current?.table;
}

/** This class runs the installed OpenCode on one database. */
export class OpenCodeProgram {
  private constructor(
    private readonly host: Host,
    readonly database: string,
    readonly table: SessionTable,
  ) {}

  static async find(host: Host, database: string): Promise<OpenCodeProgram> {
    return new OpenCodeProgram(host, database, await installedTable(host));
  }

  /** A session that the installed version lacks, or has only a stale copy of, is refused with `hint`. */
  static async holding(source: Source, host: Host, hint: string): Promise<OpenCodeProgram> {
    if (!isInDatabase(source)) throw new CwError("this session is only in OpenCode's older files", hint);
    const program = await OpenCodeProgram.find(host, source.path);
    const needed = neededTable(source) ?? program.table;
    if (needed === program.table) return program;
    throw new CwError(`only OpenCode ${VERSION_OF[needed]} has this session as it now stands`, hint);
  }

  /** The result is the JSON that `import` takes. */
  async export(id: string): Promise<string> {
    const { output, complaint } = await this.run(["export", id]);
    if (parseIfValid<{ info?: { id?: string } }>(output)?.info?.id === id) return output;
    throw this.failure("export", complaint);
  }

  async import(id: string, document: string, cwd: string): Promise<void> {
    const { complaint, ok } = await this.run(["import"], cwd, document);
    if (!ok || !this.has(id)) throw this.failure("import", complaint);
  }

  async delete(id: string): Promise<void> {
    const { complaint } = await this.run(["delete", id]);
    if (this.has(id)) throw this.failure("delete", complaint);
  }

  has(id: string): boolean {
    if (!statOf(this.database)) return false;
    using db = openForeignDatabase(this.database);
    return sessionRows(db, id).some(({ table }) => table === this.table);
  }

  private failure(command: string, complaint: string): CwError {
    return new CwError(`opencode ${command} failed (${oneLine(complaint) || "it gave no reason"})`, "try it again");
  }

  /** Output goes to a file, since OpenCode can exit before a pipe has taken all of it. */
  private async run(
    args: string[],
    cwd: string = this.host.home,
    input?: string,
  ): Promise<{ ok: boolean; output: string; complaint: string }> {
    const { host, table } = this;
    using scratch = scratchFolder(cachePath(host, "scratch"));
    const [inputFile, outputFile] = [join(scratch.path, "session.json"), join(scratch.path, "output")];
    if (input !== undefined) writeFileSync(inputFile, input);
    const words = input === undefined ? args : [...args, inputFile];
    // Without --standalone, 2.x would start its background service, or use one that is on another database.
    const argv =
      table === "session_v2"
        ? ["opencode", "session", ...words, "--standalone"]
        : ["opencode", ...(args[0] === "delete" ? ["session"] : []), ...words, "--pure"];
    const options = spawnOptions(host, { argv, cwd, env: databaseEnvironment(this.database, host) });
    const child = Bun.spawn({ ...options, stdio: ["ignore", Bun.file(outputFile), "pipe"], timeout: TIMEOUT_MS });
    const [stderr, code] = await Promise.all([child.stderr.text(), child.exited]);
    const output = readFileSync(outputFile, "utf8");
    return { ok: code === 0, output, complaint: stderr || output };
  }
}
