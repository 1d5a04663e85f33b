// ZCode's desktop app and CLI (known from the maker's type definitions) share ~/.zcode/cli/db/db.sqlite.
import { Database } from "bun:sqlite";
import { join } from "node:path";
import { columnsOf } from "../../../platform/sqlite";
import type { Source } from "../../../session/model";
import type { Agent } from "../../agent";
import { claudeText } from "../../formats/claude-text";
import { codexText } from "../../formats/codex-text";
import { hintedParent } from "../../kit/scan";
import { launchZcode, resumeZcode, seedZcode } from "./launch";
import { discoverZcode, readZcode } from "./read";

/** `custom` stops the app's titler, in databases new enough to have the column. time_updated stays as it is. */
function renameZcode(source: Source, title: string): void {
  using db = new Database(source.path, { readwrite: true });
  db.run("PRAGMA busy_timeout = 10000");
  const columns = columnsOf(db, "session");
  const changes = Object.entries({ title, title_source: "custom", time_title_updated: Date.now() }).filter(([name]) =>
    columns.has(name),
  );
  const sql = `UPDATE session SET ${changes.map(([name]) => `${name} = ?`)} WHERE id = ?`;
  db.run(sql, [...changes.map(([, value]) => value), source.id]);
}

export const zcode: Agent = {
  name: "zcode",
  label: "ZCode",
  support: "documented",
  program: "zcode",
  roots: (host) => [host.env.ZCODE_SESSION_DB || join(host.home, ".zcode", "cli", "db", "db.sqlite")],
  rootVariable: "ZCODE_SESSION_DB_PATH",
  discover: discoverZcode,
  parentOf: hintedParent,
  // ZCode can import the sessions of other agents.
  formats: [claudeText, codexText],
  read: readZcode,
  launch: launchZcode,
  resume: resumeZcode,
  seed: seedZcode,
  rename: renameZcode,
};
