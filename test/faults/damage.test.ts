import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { DIALOGUE, decodeBlock, encodeBlock, isWholeBlock } from "../../src/catalog/archive/blocks";
import { listFiles } from "../../src/platform/files";
import { TempHome } from "../support/home";
import { ROUNDS, seeded, TIMEOUT_MS } from "./faults";

/** Changes a letter in a session's dialogue, inside a database that is otherwise sound. */
function damageBlock(home: TempHome, id: string) {
  using db = new Database(home.path(".local/share/cw/archive.db"));
  const sql = "SELECT blocks.id, data FROM blocks JOIN sessions USING (copy) WHERE sessions.id = ? AND lane = ?";
  const [[block, data]] = db.query(sql).values(id, DIALOGUE);
  data[data.length >> 2] ^= 1;
  db.run("UPDATE blocks SET data = ? WHERE id = ?", [data, block]);
}

async function archived() {
  const home = new TempHome();
  const steps = [{ user: "carve the gargoyle" }, { run: "ls", output: "chisel" }, { reply: "Carved." }];
  const [damaged, sound] = [home.session("claude", { steps }), home.session("codex", "paint the gargoyle")];
  await home.cw("index");
  damageBlock(home, damaged.id);
  return Object.assign(home, { damaged, sound });
}

test("no changed bit of a block goes unnoticed", () => {
  const messages = [{ role: "user", text: "carve the gargoyle ".repeat(3), time: 1, turn: 1, seq: 0 }];
  const data = encodeBlock(messages);
  expect(decodeBlock(data)).toEqual(messages);
  for (let bit = 0; bit < data.length * 8; bit++) {
    const changed = data.map((byte, at) => (at === bit >> 3 ? byte ^ (1 << (bit & 7)) : byte));
    if (isWholeBlock(changed)) expect(decodeBlock(changed)).toEqual(messages);
  }
});

test("doctor names a damaged block's session, and cw index reads it again", async () => {
  using home = await archived();
  expect(await home.cw("doctor")).toMatchObject({ code: 1, stdout: expect.stringContaining(home.damaged.id) });
  expect(await home.json("index")).toMatchObject({ refreshed: 1, problems: [] });
  expect((await home.cw("doctor")).code).toBe(0);
  expect((await home.cw("show", home.damaged.id)).stdout).toContain("Carved.");
  expect(await home.json("restore")).toEqual([]);
});

test.each([
  ["a bit of a block", (bytes: Buffer, block: Uint8Array) => (bytes[bytes.indexOf(block) + (block.length >> 2)] ^= 1)],
  ["a page", (bytes: Buffer) => bytes.fill(255, bytes.length - 4096)],
])(
  "doctor notices %s that goes bad after it found the archive whole, and again when it is put back",
  async (_, spoil) => {
    using home = new TempHome();
    home.session("claude", "carve the gargoyle");
    await home.cw("index");
    for (let run = 0; run < 2; run++) expect((await home.cw("doctor")).code).toBe(0);
    const path = home.path(".local/share/cw/archive.db");
    const db = new Database(path);
    const [[block]] = db.query("SELECT data FROM blocks").values();
    db.close();
    const bytes = readFileSync(path);
    spoil(bytes, block);
    for (let run = 0; run < 2; run++) {
      writeFileSync(path, bytes);
      expect(await home.cw("doctor")).toMatchObject({ code: 1, stdout: expect.stringContaining("damaged") });
    }
  },
);

test("doctor notices damage that is still in the log of an archive that another cw has open", async () => {
  using home = new TempHome();
  const { id } = home.session("claude", "carve the gargoyle");
  await home.cw("index");
  using other = new Database(home.path(".local/share/cw/archive.db"));
  other.query("SELECT 1 FROM blocks").get();
  expect((await home.cw("doctor")).code).toBe(0);
  damageBlock(home, id);
  expect(await home.cw("doctor")).toMatchObject({ code: 1, stdout: expect.stringContaining(id) });
});

test.each([
  ["its index", () => {}],
  ["no index", (home) => rmSync(home.path(".cache"), { recursive: true })],
  ["a new turn", (home) => home.damaged.add({ user: "and a spout" })],
])("a search with %s gets past a damaged block by itself", async (_, change) => {
  using home = await archived();
  change(home);
  const { stdout, stderr } = await home.cw("search", "carved", "--json");
  expect([JSON.parse(stdout), stderr]).toMatchObject([[{ id: home.damaged.id }], ""]);
});

test("where the archive has the only copy, the rest is still read, and the loss is told each time", async () => {
  using home = await archived();
  const { id, path } = home.damaged;
  rmSync(path);
  expect(await home.cw("show", id)).toMatchObject({ code: 1, stderr: expect.stringContaining("damaged") });
  const told = { code: 0, stderr: expect.stringContaining(`${id} is damaged`) };
  expect(await home.cw("show", id, "--full")).toMatchObject({ ...told, stdout: expect.stringContaining("chisel") });
  expect(await home.cw("search", "paint")).toMatchObject({ ...told, stdout: expect.stringContaining("gargoyle") });
  expect((await home.cw("doctor")).code).toBe(1);
  await home.cw("forget", id, "-y");
  expect((await home.cw("doctor")).code).toBe(0);
});

test(
  "a cache that has lost a page or its end gives the same answers",
  async () => {
    using home = new TempHome();
    for (const tool of ["claude", "codex", "kimi"] as const) home.session(tool, `carve the gargoyle in ${tool}`);
    const answers = async () => [await home.cw("sessions", "--json"), await home.cw("search", "done", "--json")];
    const clean = await answers();
    const random = seeded("cache");
    for (let round = 0; round < 5 * ROUNDS; round++) {
      for (const path of listFiles(home.path(".cache")).filter(() => random.chance(0.7))) {
        const bytes = readFileSync(path);
        const page = random.below(bytes.length / 4096) * 4096;
        const filled = () => bytes.fill(random.pick([0, 255]), page, Math.min(bytes.length, page + 4096));
        writeFileSync(path, random.chance(0.3) ? bytes.subarray(0, random.below(bytes.length)) : filled());
      }
      expect(await answers(), `round ${round}`).toEqual(clean);
    }
  },
  TIMEOUT_MS,
);
