import type { Database } from "bun:sqlite";
import { existsSync } from "node:fs";
import { type Forgotten, readForgotten } from "../../../catalog/sessions";
import { CwError, UsageError } from "../../../platform/errors";
import type { Host } from "../../../platform/host";
import { dataPath } from "../../../platform/own-files";
import { createSchema, isCorruption, openOwnDatabase, schemaVersion } from "../../../platform/sqlite";
import { oneLine } from "../../../session/text";
import { type Category, type Citation, isPersonal, MAX_MEMORY_CHARS, type Memory } from "./model";

const VERSION = 1;

// docs/dev/formats.md describes these tables. A change needs a new version and a migration: this is the user's data.
const SCHEMA = `
  CREATE TABLE memories (
    id TEXT PRIMARY KEY, category TEXT NOT NULL, text TEXT NOT NULL, project TEXT, stated REAL NOT NULL,
    saves INTEGER NOT NULL, replaced_by TEXT REFERENCES memories ON DELETE SET NULL
  );
  CREATE INDEX memories_by_project ON memories (project);
  CREATE TABLE citations (
    memory TEXT NOT NULL REFERENCES memories ON DELETE CASCADE, key TEXT NOT NULL, tool TEXT NOT NULL, id TEXT NOT NULL,
    PRIMARY KEY (memory, key)
  );
  CREATE TABLE dismissed (id TEXT PRIMARY KEY);
  CREATE TABLE extractions (key TEXT PRIMARY KEY, updated REAL NOT NULL);
  CREATE TABLE background (day TEXT PRIMARY KEY, sessions INTEGER NOT NULL, failure TEXT)`;

const MEMORIES = `
  SELECT id, category, text, project, stated, saves,
    (SELECT json_group_array(json_object('key', key, 'tool', tool, 'id', citations.id)) FROM citations
      WHERE memory = memories.id) AS sessions
  FROM memories`;

export interface Statement {
  category: Category;
  text: string;
  /** `project` is the root of the project in which it was stated. */
  project: string;
  time: number;
  session?: Citation;
}

export interface Remembered {
  id: string;
  isNew: boolean;
}

export interface BackgroundDay {
  sessions: number;
  failure: string | null;
}

/** The same words in the same order are the same memory, whatever their case, articles and punctuation. */
function idOf(project: string | null, text: string): string {
  const words = text
    .normalize("NFKC")
    .toLowerCase()
    .split(/[\s"'`“”‘’。、]+|[.,;:!?]+(?=\s|$)|(?<=\P{ASCII})[,;:!?]/u)
    .filter((word) => word && !/^(?:a|an|the)$/.test(word));
  return new Bun.CryptoHasher("sha256")
    .update([project, ...words].join("\n"))
    .digest("hex")
    .slice(0, 12);
}

function memoryPath(host: Host): string {
  return dataPath(host, "memory.db");
}

/** Declare a store with `using`, which closes its database. */
export class MemoryStore {
  private readonly db: Database;

  /** Opens the store only if there is one, so that a reader creates nothing. */
  static existing(host: Host): MemoryStore | undefined {
    return existsSync(memoryPath(host)) ? new MemoryStore(host) : undefined;
  }

  constructor(private readonly host: Host) {
    const path = memoryPath(host);
    this.db = openOwnDatabase(path);
    try {
      if (schemaVersion(this.db) === 0) createSchema(this.db, VERSION, SCHEMA);
      if (schemaVersion(this.db) > VERSION) throw new CwError(`${path} is from a newer cw`, "run cw update");
      this.db.run("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON");
    } catch (error) {
      this.db.close();
      if (!isCorruption(error)) throw error;
      throw new CwError(`${path} is damaged and has been left as it is`, "put back a backup, or move it away");
    }
  }

  /** Gives the memories that hold in a project, or with none given, all. None cites a forgotten session. */
  list(project?: string): Memory[] {
    const sql = `${MEMORIES} WHERE replaced_by IS NULL AND (?1 IS NULL OR project IS NULL OR project = ?1)`;
    type Row = Omit<Memory, "sessions" | "mentions"> & { saves: number; sessions: string };
    const rows = this.db.query<Row, [string | null]>(sql).all(project ?? null);
    const forgotten = readForgotten(this.host);
    return rows.flatMap(({ saves, ...row }) => {
      const sessions: Citation[] = JSON.parse(row.sessions);
      if (forgotten.keys.length > 0 && sessions.some(({ key }) => forgotten.hasKey(key))) return [];
      return { ...row, sessions, mentions: saves + sessions.length };
    });
  }

  /** Keeps a statement, or counts it towards the memory that says the same. */
  remember(statement: Statement): Remembered {
    const text = oneLine(statement.text, MAX_MEMORY_CHARS + 1);
    if (!text || text.length > MAX_MEMORY_CHARS)
      throw new UsageError(`a memory has from 1 to ${MAX_MEMORY_CHARS} characters`, "state one fact in each");
    const project = isPersonal(statement.category) ? null : statement.project;
    const id = idOf(project, text);
    return this.atomically(() => {
      const sql = "INSERT OR IGNORE INTO memories VALUES (?, ?, ?, ?, ?, 0, NULL)";
      const isNew = this.db.run(sql, [id, statement.category, text, project, statement.time]).changes > 0;
      this.confirm(id, statement);
      return { id, isNew };
    });
  }

  /** Counts one more statement of a memory. A later one brings back a memory that had been replaced. */
  confirm(id: string, { time, session }: Pick<Statement, "time" | "session">): void {
    this.db.run(
      `UPDATE memories SET stated = max(stated, ?2), saves = saves + ?3, replaced_by =
        (SELECT id FROM memories AS newer WHERE id = memories.replaced_by AND stated > ?2) WHERE id = ?1`,
      [id, time, session ? 0 : 1],
    );
    const sql = "INSERT OR IGNORE INTO citations SELECT id, ?, ?, ? FROM memories WHERE id = ?";
    if (session) this.db.run(sql, [session.key, session.tool, session.id, id]);
  }

  /** An id is made from the project and the words, so each memory gets a new one, or joins its twin there. */
  moveProject(from: string, to: string): void {
    this.atomically(() => {
      const sql = "SELECT id, text FROM memories WHERE project = ?";
      this.db.run("PRAGMA defer_foreign_keys = ON");
      for (const [id, text] of this.db.query(sql).values(from) as [string, string][]) {
        const ids = [idOf(to, text), id];
        this.db.run("UPDATE OR IGNORE memories SET id = ?1, project = ?3 WHERE id = ?2", [...ids, to]);
        this.db.run("UPDATE OR IGNORE citations SET memory = ?1 WHERE memory = ?2", ids);
        this.db.run("UPDATE memories SET replaced_by = ?1 WHERE replaced_by = ?2", ids);
        this.db.run("DELETE FROM memories WHERE id = ?", [id]);
      }
    });
  }

  /** Hides whichever of two conflicting memories was stated earlier. */
  supersede(one: string, other: string): void {
    const sql = "SELECT id FROM memories WHERE id IN (?1, ?2) ORDER BY stated, id = ?2";
    const [older, newer] = this.db.query(sql).values(one, other).flat() as string[];
    if (older && newer) this.db.run("UPDATE memories SET replaced_by = ? WHERE id = ?", [newer, older]);
  }

  /** Erases memories, and the older ones that they had replaced. Extraction does not bring the same words back. */
  dismiss(ids: string[]): void {
    this.atomically(() => {
      for (const id of ids) {
        this.dismiss(this.db.query("SELECT id FROM memories WHERE replaced_by = ?").values(id).flat() as string[]);
        this.db.run("DELETE FROM memories WHERE id = ?", [id]);
        this.db.run("INSERT OR IGNORE INTO dismissed VALUES (?)", [id]);
      }
    });
  }

  /** Erases memories, which may be stated again. */
  remove(ids: string[]): void {
    this.db.run("DELETE FROM memories WHERE id IN (SELECT value FROM json_each(?))", [JSON.stringify(ids)]);
  }

  wasDismissed({ category, project, text }: Statement): boolean {
    const id = idOf(isPersonal(category) ? null : project, text);
    return this.db.query("SELECT 1 FROM dismissed WHERE id = ?").get(id) !== null;
  }

  /** Erases every memory that cites one of some sessions, since its words may have come from there. */
  eraseSessions(sessions: Forgotten): void {
    const keys = (this.db.query("SELECT DISTINCT key FROM citations").values().flat() as string[]).filter(
      sessions.hasKey,
    );
    const cited = "SELECT memory FROM citations WHERE key IN (SELECT value FROM json_each(?))";
    this.db.run(`DELETE FROM memories WHERE id IN (${cited})`, [JSON.stringify(keys)]);
  }

  /** Gives, by key, the time of the last message that extraction has seen of each session. */
  extractions(): Map<string, number> {
    return new Map(this.db.query("SELECT key, updated FROM extractions").values() as [string, number][]);
  }

  markExtracted(key: string, updated: number): void {
    this.db.run("INSERT OR REPLACE INTO extractions VALUES (?, ?)", [key, updated]);
  }

  backgroundOn(day: string): BackgroundDay {
    const sql = "SELECT sessions, failure FROM background WHERE day = ?";
    return this.db.query<BackgroundDay, [string]>(sql).get(day) ?? { sessions: 0, failure: null };
  }

  setBackground(day: string, { sessions, failure }: BackgroundDay): void {
    this.db.run("DELETE FROM background WHERE day < ?", [day]);
    this.db.run("INSERT OR REPLACE INTO background VALUES (?, ?, ?)", [day, sessions, failure]);
  }

  atomically<Result>(work: () => Result): Result {
    return this.db.transaction(work).immediate();
  }

  [Symbol.dispose](): void {
    this.db.close();
  }
}
