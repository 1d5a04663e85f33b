// Seeded damage to a store's file, of the kinds that a changed format, a crash or a bad disk does.
import { Database } from "bun:sqlite";
import { readFileSync, writeFileSync } from "node:fs";
import type { Random } from "../../scripts/made-up/random";

const ODD = [null, true, 0, -1, 1e300, "", "x", "\0\ud800\x1b[2J", "__proto__", [], [null], [[7]], {}, { text: {} }];

/** Replaces or drops one value, at any depth, JSON inside a string included. */
function retype(value: unknown, random: Random): unknown {
  if (typeof value === "string" && /^[[{]/.test(value) && random.chance(0.8)) return retypeJson(value, random);
  const keys = value && typeof value === "object" ? Object.keys(value) : [];
  if (keys.length === 0 || random.chance(0.15)) return random.pick([...ODD, undefined]);
  const key = random.pick(keys);
  return Object.assign(value, { [key]: retype(value[key], random) });
}

function retypeJson(json: string, random: Random) {
  try {
    return JSON.stringify(retype(JSON.parse(json.replace("\ufeff", "")), random)) ?? "";
  } catch {
    return json.slice(random.below(json.length));
  }
}

function mutateRows(path: string, random: Random) {
  using db = new Database(path);
  const tables = db.query("SELECT name FROM sqlite_schema WHERE type = 'table'").values().flat();
  const rows = tables.flatMap((table) =>
    db
      .query(`SELECT rowid AS row_number, * FROM ${table}`)
      .all()
      .map((row) => ({ table, row })),
  );
  const { table, row } = random.pick(rows);
  const column = random.pick(Object.keys(row).slice(1));
  const value = retype(row[column] instanceof Uint8Array ? `${Buffer.from(row[column])}` : row[column], random) ?? null;
  const stored = value && typeof value === "object" ? Buffer.from(JSON.stringify(value)) : value;
  try {
    db.run(`UPDATE OR IGNORE ${table} SET "${column}" = ? WHERE rowid = ?`, [stored, row.row_number]);
  } catch (error) {
    if (error.code !== "SQLITE_MISMATCH") throw error;
  }
}

export function mutate(path: string, random: Random) {
  const bytes = readFileSync(path);
  const at = random.below(bytes.length);
  if (random.chance(0.06)) return writeFileSync(path, bytes.subarray(0, at));
  if (random.chance(0.06))
    return writeFileSync(path, bytes.fill(random.below(256), at, Math.min(bytes.length, at + 9)));
  if (bytes.includes("SQLite format 3")) return mutateRows(path, random);
  const lines = bytes.toString().trimEnd().split("\n");
  if (random.chance(0.15)) lines.splice(random.below(lines.length), random.below(2), random.pick(lines));
  else
    for (let count = 1 + random.below(3); count > 0; count--) {
      const line = random.below(lines.length);
      lines[line] = retypeJson(lines[line], random);
    }
  writeFileSync(path, `${lines.join("\n")}\n`);
}
