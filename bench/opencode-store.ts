// Writes a made-up OpenCode database: bun bench/opencode-store.ts HOME [MEGABYTES]
// It has the columns and indexes of the real one that a reader meets, in the tables of both 1.x and 2.x.
import { Database } from "bun:sqlite";
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { Random } from "../scripts/made-up/random";
import type { SessionTable } from "../src/agents/formats/opencode";

const SESSION_COLUMNS = `id TEXT PRIMARY KEY, parent_id TEXT, directory TEXT NOT NULL, title TEXT, revert TEXT, model TEXT,
  time_created INTEGER NOT NULL, time_updated INTEGER NOT NULL, time_archived INTEGER`;
const ROW_COLUMNS = "id TEXT PRIMARY KEY, session_id TEXT NOT NULL, time_created INTEGER NOT NULL, data TEXT NOT NULL";

const SCHEMAS: Record<SessionTable, string> = {
  session: `
    CREATE TABLE IF NOT EXISTS session (${SESSION_COLUMNS});
    CREATE TABLE IF NOT EXISTS message (${ROW_COLUMNS});
    CREATE TABLE IF NOT EXISTS part (${ROW_COLUMNS}, message_id TEXT NOT NULL);
    CREATE INDEX IF NOT EXISTS message_session_time_created_id_idx ON message (session_id, time_created, id);
    CREATE INDEX IF NOT EXISTS part_message_id_id_idx ON part (message_id, id);
    CREATE INDEX IF NOT EXISTS part_session_idx ON part (session_id)`,
  session_v2: `
    CREATE TABLE IF NOT EXISTS session_v2 (${SESSION_COLUMNS}, fork_session_id TEXT);
    CREATE TABLE IF NOT EXISTS session_message (${ROW_COLUMNS}, type TEXT NOT NULL, seq INTEGER NOT NULL);
    CREATE UNIQUE INDEX IF NOT EXISTS session_message_session_seq_idx ON session_message (session_id, seq)`,
};

export interface StoredSession {
  id: string;
  table: SessionTable;
  directory: string;
  title: string;
  time: number;
  parent?: string;
}

export interface StoredTurn {
  prompt: string;
  reply: string;
  time: number;
  commands?: { command: string; output: string }[];
}

export class OpenCodeStore {
  readonly path: string;
  readonly db: Database;

  constructor(home: string) {
    this.path = join(home, ".local", "share", "opencode", "opencode.db");
    mkdirSync(dirname(this.path), { recursive: true });
    this.db = new Database(this.path);
    this.db.run("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF");
    this.db.run("CREATE TABLE IF NOT EXISTS event_sequence (aggregate_id TEXT PRIMARY KEY, seq INTEGER NOT NULL)");
  }

  addSession(session: StoredSession): StoredSession {
    const { id, table, directory, title, time, parent = null } = session;
    this.db.run(SCHEMAS[table]);
    this.insert(table, { id, parent_id: parent, directory, title, time_created: time, time_updated: time });
    return session;
  }

  /** Gives the id of the prompt's message. */
  addTurn(session: StoredSession, { prompt, reply, time, commands = [] }: StoredTurn): string {
    const old = session.table === "session";
    const calls = commands.map(({ command, output }, at) => {
      const state = { status: "completed", input: { command } };
      return old
        ? { type: "tool", tool: "bash", callID: `call_${at}`, state: { ...state, output } }
        : {
            type: "tool",
            name: "shell",
            id: `call_${at}`,
            state: { ...state, content: [{ type: "text", text: output }] },
          };
    });
    const id = this.addMessage(session, "user", [{ type: "text", text: prompt }], time);
    this.addMessage(session, "assistant", [...calls, { type: "text", text: reply }], time);
    this.db.query(`UPDATE ${session.table} SET time_updated = ? WHERE id = ?`).run(time, session.id);
    return id;
  }

  addMessage({ id: session_id, table }: StoredSession, role: string, parts: object[], created: number): string {
    const count = "INSERT INTO event_sequence VALUES (?, 1) ON CONFLICT DO UPDATE SET seq = seq + 1 RETURNING seq";
    const seq = this.db.query<{ seq: number }, [string]>(count).get(session_id)?.seq ?? 0;
    const id = `msg_${session_id.slice(4)}${String(seq).padStart(6, "0")}`;
    const row = { id, session_id, time_created: created };
    const time = { created };
    if (table === "session_v2") {
      const data = role === "user" ? { time, ...parts[0] } : { time, model: { id: "made-up" }, content: parts };
      this.insert("session_message", { ...row, type: role, seq, data: JSON.stringify(data) });
      return id;
    }
    this.insert("message", { ...row, data: JSON.stringify({ role, time, modelID: "made-up" }) });
    for (const [at, part] of parts.entries()) {
      const partId = `prt_${id.slice(4)}${String(at).padStart(4, "0")}`;
      this.insert("part", { ...row, id: partId, message_id: id, data: JSON.stringify(part) });
    }
    return id;
  }

  [Symbol.dispose](): void {
    this.db.close();
  }

  private insert(table: string, row: Record<string, string | number | null>): void {
    const values = Object.values(row);
    this.db.query(`INSERT INTO ${table} (${Object.keys(row)}) VALUES (${values.map(() => "?")})`).run(...values);
  }
}

const PROSE_WORDS = 400_000;
const SESSION_GAP_MS = 2 * 3600e3;

/** Gives text of a given length, cut from one long run of made-up words. */
function prose(random: Random): (length: number) => string {
  const word = (): string =>
    Array.from(
      { length: 2 + random.below(3) },
      () => random.pick([..."bdfgklmnprstv"]) + random.pick([..."aeiou"]),
    ).join("");
  const words = Array.from({ length: 8000 }, word);
  const text = Array.from({ length: PROSE_WORDS }, () => words[Math.floor(random.next() ** 3 * words.length)]).join(
    " ",
  );
  return (length) => {
    const start = random.below(text.length - length);
    return text.slice(start, start + length);
  };
}

/** Fills a database to a size, half of its sessions in each version's tables. Gives them, newest first. */
export function writeOpenCodeStore(home: string, bytes: number, seed = 1): StoredSession[] {
  using store = new OpenCodeStore(home);
  const random = new Random(seed);
  const text = prose(random);
  const some = (median: number, most: number): number => Math.min(most, Math.ceil(random.logNormal(median, 1)));
  const size = store.db.query<{ size: number }, []>(
    "SELECT page_count * page_size AS size FROM pragma_page_count, pragma_page_size",
  );
  const sessions: StoredSession[] = [];
  const addSession = store.db.transaction((time: number) => {
    const session = store.addSession({
      id: `ses_${random.bytes(13).toString("hex")}`,
      table: sessions.length % 2 ? "session" : "session_v2",
      directory: join(home, "projects", `project-${random.below(30)}`),
      title: text(40),
      time,
    });
    for (let turn = 0, turns = some(8, 200); turn < turns; turn++) {
      const commands = Array.from({ length: some(4, 40) }, () => ({
        command: text(60),
        output: text(some(2000, 50_000)),
      }));
      store.addTurn(session, {
        prompt: text(some(150, 4000)),
        reply: text(some(500, 8000)),
        time: time + turn,
        commands,
      });
    }
    sessions.push(session);
  });
  while ((size.get()?.size ?? 0) < bytes) addSession(Date.now() - (sessions.length + 1) * SESSION_GAP_MS);
  return sessions;
}

if (import.meta.main) {
  const [home, megabytes = "1024"] = process.argv.slice(2);
  if (!home) throw new Error("usage: bun bench/opencode-store.ts HOME [MEGABYTES]");
  console.log(`${writeOpenCodeStore(home, Number(megabytes) * 2 ** 20).length} sessions`);
}
