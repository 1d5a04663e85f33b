import { Database } from "bun:sqlite";
import { expect } from "bun:test";
import { dirname, join } from "node:path";
import { applicationFolder } from "../../src/agents/kit/editors";
import { readWhole } from "../../src/agents/read";
import { Catalog } from "../../src/catalog/catalog";
import type { TempHome } from "../support/home";

/** 2026-09-21T14:13:20Z. */
export const START = 1790000000000;
export const SECONDS = START / 1000;

export const iso = (offset = 0) => new Date(START + offset).toISOString();
export const text = (text: string) => ({ type: "text", text });

export function writeJson(home: TempHome, path: string, value: unknown) {
  return home.write(path, JSON.stringify(value));
}

export function editorPath(home: TempHome, editor: string, path: string) {
  return join(applicationFolder(home.host), editor, "User", path);
}

/** Adds rows to a database, making each table from the keys of its rows. Objects are stored as JSON. */
export function writeTables(home: TempHome, path: string, tables: Record<string, Record<string, unknown>[]>) {
  home.mkdir(dirname(home.path(path)));
  using db = new Database(home.path(path));
  for (const [table, rows] of Object.entries(tables)) {
    db.run(`CREATE TABLE IF NOT EXISTS ${table} (${[...new Set(rows.flatMap(Object.keys))]})`);
    for (const row of rows) {
      const values = Object.values(row).map((value) =>
        value && typeof value === "object" && !ArrayBuffer.isView(value) ? JSON.stringify(value) : value,
      );
      db.run(`INSERT INTO ${table} (${Object.keys(row)}) VALUES (${values.map(() => "?")})`, values);
    }
  }
  return home.path(path);
}

/** A session's messages, one line each, with the files that a call edited and a mark on a failure. */
export async function conversation(home: TempHome, tool: string, id?: string) {
  using catalog = new Catalog(home.host);
  const sources = catalog.stores({ tools: [tool], subagents: true }).flatMap((store) => [...store.sources.values()]);
  const messages = [];
  await readWhole(
    sources.find((source) => !id || source.id === id),
    ({ role, action, files, text, failed }) =>
      messages.push(`${failed ? "failed" : (action ?? role)}: ${files ?? text}`),
  );
  return messages;
}

/** What a fake of the agent's program was given when a session was resumed. */
export async function resumed(home: TempHome, program: string, id: string) {
  home.fakeProgram(program);
  await home.cw("resume", id);
  return home.calls(program).map(({ args, cwd }) => ({ args, cwd }));
}

/** Damages a file of a store, which must cost one warning line and a doctor failure, and no other agent's rows. */
export async function expectDamageReported(home: TempHome, damage: (garbage: string) => unknown) {
  home.session("claude", "fix the lock");
  damage("not what it was\n".repeat(100));
  const { stdout, stderr, code } = await home.cw();
  expect(stdout).toContain("fix the lock");
  expect([code, stderr.trim().split("\n")]).toEqual([0, [expect.stringContaining("could not read")]]);
  expect((await home.cw("doctor")).code).toBe(1);
}
