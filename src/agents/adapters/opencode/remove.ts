// A session is deleted by OpenCode's own command, which takes its subagents' runs with it, after an export of them all.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { CwError } from "../../../platform/errors";
import { isDirectory, listDir, readJson, readJsonIfValid, writeAtomic } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import { openForeignDatabase } from "../../../platform/sqlite";
import type { Source } from "../../../session/model";
import type { Remover } from "../../agent";
import { isInDatabase, type SessionTable, sessionRows, storedFiles, upgradeTime } from "../../formats/opencode";
import { OpenCodeProgram, VERSION_OF } from "./program";

const BACKUP_VERSION = 1;

interface Backup {
  version: number;
  /** A session that is only in the JSON layout has no table. */
  table?: SessionTable;
  /** Parents come before their children. */
  sessions: { id: string; directory: string; exported: string }[];
  /** An upgrade leaves these files of the JSON layout behind, and they would list the session again. */
  files: { path: string; text: string }[];
}

function family(source: Source, { table }: OpenCodeProgram): { id: string; directory: string }[] {
  using db = openForeignDatabase(source.path);
  const sql = `WITH RECURSIVE family AS (
                 SELECT id, directory FROM ${table} WHERE id = ?
                 UNION SELECT s.id, s.directory FROM ${table} AS s JOIN family ON s.parent_id = family.id
               ) SELECT * FROM family`;
  return db.query<{ id: string; directory: string }, [string]>(sql).all(source.id);
}

/** These are the JSON layout's files of a session and its subagents' runs. The one that lists it comes first. */
function olderFiles(root: string, id: string): string[] {
  const projects = join(root, "storage", "session");
  const path = listDir(projects)
    .map((project) => join(projects, project, `${id}.json`))
    .find((path) => existsSync(path));
  if (!path) return [];
  const messages = storedFiles(root, "message", id);
  const children = listDir(dirname(path)).filter(
    (name) => readJsonIfValid<{ parentID?: string }>(join(dirname(path), name))?.parentID === id,
  );
  return [
    path,
    ...messages,
    ...messages.flatMap((file) => storedFiles(root, "part", basename(file, ".json"))),
    ...["session_diff", "todo"]
      .map((kind) => join(root, "storage", kind, `${id}.json`))
      .filter((file) => existsSync(file)),
    ...children.flatMap((name) => olderFiles(root, basename(name, ".json"))),
  ];
}

function readOlderFiles({ root, id }: Source): Backup["files"] {
  return olderFiles(root, id).map((path) => ({ path, text: readFileSync(path, "utf8") }));
}

function putBack(files: Backup["files"]): void {
  for (const { path, text } of files.toReversed()) if (!existsSync(path)) writeAtomic(path, text);
}

/** The installed version may delete a session only if that leaves no copy that the other version is using. */
async function deleter(source: Source, host: Host): Promise<OpenCodeProgram> {
  const program = await OpenCodeProgram.holding(source, host, "delete it with that version");
  using db = openForeignDatabase(source.path);
  const other = sessionRows(db, source.id).find(({ table }) => table !== program.table);
  if (other && (other.table === "session_v2" || other.time_updated >= upgradeTime(db))) {
    const version = VERSION_OF[other.table];
    throw new CwError(`OpenCode ${version} has a copy of this session too`, `delete it with ${version} first`);
  }
  return program;
}

async function importAll({ table, sessions }: Backup, source: Source, host: Host): Promise<void> {
  if (!table) return;
  const program = await OpenCodeProgram.find(host, source.path);
  if (program.table !== table)
    throw new CwError(`OpenCode ${VERSION_OF[table]} exported this session`, "put that version on PATH");
  const missing = sessions.filter(({ id }) => !program.has(id));
  // An import puts the session in the directory that it runs in.
  const gone = missing.find(({ directory }) => !isDirectory(directory));
  if (gone) throw new CwError(`this session's directory, ${gone.directory}, is gone`, "create it, then restore");
  for (const { id, directory, exported } of missing) await program.import(id, exported, directory);
}

export const remover: Remover = {
  async export(source, file, host) {
    const backup: Backup = { version: BACKUP_VERSION, sessions: [], files: readOlderFiles(source) };
    if (isInDatabase(source)) {
      const program = await deleter(source, host);
      backup.table = program.table;
      for (const member of family(source, program))
        backup.sessions.push({ ...member, exported: await program.export(member.id) });
    }
    writeAtomic(file, JSON.stringify(backup));
  },

  // The files go first: with only them left, an interrupted delete would look like one that never began.
  async remove(source, host) {
    const files = readOlderFiles(source);
    try {
      for (const { path } of files) rmSync(path);
      if (isInDatabase(source)) await (await deleter(source, host)).delete(source.id);
    } catch (error) {
      putBack(files);
      throw error;
    }
  },

  async restore(source, file, _cwd, host) {
    const backup = readJson<Backup>(file);
    if (backup?.version !== BACKUP_VERSION) throw new CwError(`${file} is from another version of cw`, "run cw update");
    await importAll(backup, source, host);
    putBack(backup.files);
  },
};
