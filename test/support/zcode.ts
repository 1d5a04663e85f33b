import { Database } from "bun:sqlite";
import type { TempHome } from "./home";

/** A `ZcodeStore` is a ZCode store that stays open in WAL mode, as it does while the app runs. Declare it with `using`. */
export class ZcodeStore {
  readonly db: Database;
  readonly path: string;
  private clock = Date.now() - 3600e3;

  constructor(
    private readonly home: TempHome,
    { old = false } = {},
  ) {
    this.path = home.path(home.mkdir(".zcode/cli/db"), "db.sqlite");
    this.db = new Database(this.path);
    const later =
      ", title_source TEXT DEFAULT 'generated', time_title_updated INTEGER, task_type TEXT DEFAULT 'interactive', time_archived INTEGER, time_deleted INTEGER, revert TEXT";
    this.db.run(`PRAGMA journal_mode = WAL;
      CREATE TABLE session (id TEXT PRIMARY KEY, directory TEXT, title TEXT, parent_id TEXT, time_created INTEGER, time_updated INTEGER ${old ? "" : later});
      CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, data TEXT);
      CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT, session_id TEXT, time_created INTEGER, data TEXT)`);
  }

  session(id: string, columns: Record<string, string | number> = {}, prompt = "why does the build hang?") {
    const row = { id, directory: this.home.dir, title: "Build hang", time_created: this.clock, ...columns };
    this.db.run(
      `INSERT INTO session (${Object.keys(row)}) VALUES (${Object.keys(row).map(() => "?")})`,
      Object.values(row),
    );
    this.message(id, { role: "user", semantics: { origin: "real_user" } }, { type: "text", text: prompt });
  }

  message(session: string, data: object, ...parts: object[]) {
    const id = `msg_${++this.clock}`;
    this.db.run("INSERT INTO message VALUES (?, ?, ?, ?)", [id, session, this.clock, JSON.stringify(data)]);
    for (const [at, part] of parts.entries()) {
      this.db.run("INSERT INTO part VALUES (?, ?, ?, ?, ?)", [
        `${id}_${at}`,
        id,
        session,
        this.clock,
        JSON.stringify(part),
      ]);
    }
    this.db.run("UPDATE session SET time_updated = ? WHERE id = ?", [this.clock, session]);
    return id;
  }

  [Symbol.dispose]() {
    this.db.close();
  }
}
