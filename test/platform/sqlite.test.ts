import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { databaseBytes, openForeignDatabase, openOwnDatabase } from "../../src/platform/sqlite";
import { writeTables } from "../agents/documented-support";
import { TempHome } from "../support/home";

test("a closed database opens whatever its path holds, and nothing is left beside it", () => {
  using home = new TempHome();
  const path = writeTables(home, "50% #1 & 握手/state.db", { rows: [{ id: 1 }] });
  // Windows reaches its own drives as shares, and elsewhere two slashes start a path as one does.
  const shared = process.platform === "win32" ? `\\\\localhost\\${path.replace(":", "$")}` : `/${path}`;
  for (const spelling of [path, shared]) {
    using db = openForeignDatabase(spelling);
    expect(db.query("SELECT id FROM rows").all()).toEqual([{ id: 1 }]);
  }
  expect(readdirSync(home.path("50% #1 & 握手"))).toEqual(["state.db"]);
});

test("a database's size counts the pages that are still in its log", () => {
  using home = new TempHome();
  using db = openOwnDatabase(home.path("own.db"));
  db.run("PRAGMA journal_mode = WAL; CREATE TABLE blobs (data); INSERT INTO blobs VALUES (zeroblob(500000))");
  expect(databaseBytes(home.path("own.db"))).toBeGreaterThan(500_000);
});
