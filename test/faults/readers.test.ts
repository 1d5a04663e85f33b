import { describe, expect, test } from "bun:test";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { readAppended, readWhole } from "../../src/agents/read";
import { agents } from "../../src/agents/registry";
import { messagesOf } from "../../src/catalog/archive/messages";
import { Catalog } from "../../src/catalog/catalog";
import { search } from "../../src/catalog/search/search";
import { listSessions } from "../../src/catalog/sessions/listing";
import { listFiles } from "../../src/platform/files";
import { TempHome } from "../support/home";
import { ROUNDS, seeded, TIMEOUT_MS } from "./faults";
import { mutate } from "./mutate";
import { type Sample, samples } from "./samples";

const MUTATIONS = 12 * ROUNDS;
const textOrNull = (value: unknown) => value === null || typeof value === "string";

/** Writes a sample, and gives each of its files with its bytes. */
async function write(home: TempHome, sample: Sample) {
  await sample.write(home, home.mkdir("app"));
  const files = listFiles(home.dir).filter((path) => !/\.test-bin|\.cache|\.lock$|archive\.db|-(wal|shm)$/.test(path));
  return new Map(files.map((path) => [path, readFileSync(path)]));
}

function sourceOf(home: TempHome, tool: string) {
  using catalog = new Catalog(home.host);
  return catalog.stores({ tools: [tool] }).flatMap((store) => [...store.sources.values()])[0];
}

/** Lists, searches and shows. A file may be reported as unreadable, but what is given has its declared types. */
async function readEverything(home: TempHome, tool: string) {
  using catalog = new Catalog(home.host);
  const sessions = await listSessions(catalog, { tools: [tool], hidden: true });
  await search(catalog, "retry");
  for (const session of sessions) {
    const { id, title, cwd, turns, started, updated, branch, model, parent, origin, lastWords } = session;
    expect([id, title, cwd].map((value) => typeof value)).toEqual(["string", "string", "string"]);
    expect([branch, model, parent, lastWords, origin ? origin.id : null].every(textOrNull)).toBe(true);
    expect([turns, +new Date(started), +new Date(updated)].every(Number.isFinite)).toBe(true);
    expect(typeof started + typeof updated).toBe("numbernumber");
    if (catalog.problems.length > 0) continue;
    for (const { text, time, files = [], tool = "" } of await messagesOf(catalog, session)) {
      expect([text, tool, ...files].every((value) => typeof value === "string" && !value.includes("\x1b"))).toBe(true);
      expect(time).toBeFinite();
    }
  }
  return { sessions, problems: catalog.problems };
}

test("there is a sample of every agent", () => {
  expect(new Set(samples.map(({ tool }) => tool))).toEqual(new Set(agents.map(({ name }) => name)));
});

describe.each(samples.map((sample) => [`${sample.tool} ${sample.form ?? ""}`.trim(), sample]))("%s", (name, sample) => {
  const { tool } = sample;

  test(
    "damaged records never stop a listing, a search or a reading, and the mended file reads as before",
    async () => {
      using home = new TempHome();
      const files = await write(home, sample);
      const said = async () => (await readEverything(home, tool)).sessions.map(({ title, turns }) => [title, turns]);
      const clean = await said();
      expect(clean.some(([, turns]) => turns > 0)).toBe(true);
      const random = seeded(name);
      for (let round = 0; round < MUTATIONS; round++) {
        const [path, bytes] = random.pick([...files]);
        mutate(path, random);
        await readEverything(home, tool).catch((cause) => {
          throw new Error(`round ${round}, ${path}: ${readFileSync(path, "utf8").slice(0, 3000)}`, { cause });
        });
        for (const suffix of ["-wal", "-shm"]) rmSync(path + suffix, { force: true });
        writeFileSync(path, bytes);
      }
      if (!sample.watchesList) expect(await said()).toEqual(expect.arrayContaining(clean));
    },
    TIMEOUT_MS,
  );

  test(
    "a read that is resumed at any byte equals a whole read",
    async () => {
      using home = new TempHome();
      const files = await write(home, sample);
      const source = sourceOf(home, tool);
      const clean = await readWhole(source);
      // Any other store is read whole each time.
      if (!clean.checkpoint) return expect(await readAppended(source, clean.checkpoint)).toBeUndefined();
      const random = seeded(name);
      for (let round = 0; round < MUTATIONS; round++) {
        const lines = files.get(source.path).toString().split("\n");
        if (round % 2) lines.splice(1 + random.below(lines.length - 1), 0, random.pick(['{"cut', "null", "", "[]"]));
        const bytes = Buffer.from(lines.join("\n"));
        const cut = random.below(bytes.length);
        const [pieced, whole] = [[], []];
        writeFileSync(source.path, bytes.subarray(0, cut));
        const first = await readWhole(source, (message) => pieced.push(message)).catch(() => undefined);
        appendFileSync(source.path, bytes.subarray(cut));
        const resumed =
          first &&
          (await readAppended(source, JSON.parse(JSON.stringify(first.checkpoint)), (one) => pieced.push(one)));
        if (!resumed) continue;
        const { overview, abandoned } = await readWhole(source, (message) => whole.push(message));
        expect([resumed.overview, resumed.abandoned, pieced], `cut at ${cut} of ${bytes}`).toEqual([
          overview,
          abandoned,
          whole,
        ]);
      }
    },
    TIMEOUT_MS,
  );

  test.each([
    ["UTF-16", (text: string) => Buffer.from(`\ufeff${text}`, "utf16le")],
    ["UTF-16", (text: string) => Buffer.from(text, "utf16le").swap16()],
    ["CR alone", (text: string) => text.replaceAll("\n", "\r")],
  ])("a transcript saved with %s reads the same, or the message says so", async (cause, save) => {
    using home = new TempHome();
    const files = await write(home, sample);
    const { path } = sourceOf(home, tool);
    const clean = (await readEverything(home, tool)).sessions.map(({ title, turns }) => ({ title, turns }));
    if (files.has(path) && !files.get(path).includes("SQLite"))
      writeFileSync(path, save(new TextDecoder().decode(files.get(path))));
    for (const folder of [".cache", ".local/share/cw/archive.db"]) rmSync(home.path(folder), { recursive: true });
    const { sessions, problems } = await readEverything(home, tool);
    if (problems.length > 0) expect(problems.map(({ message }) => message)).toEqual([expect.stringContaining(cause)]);
    else expect(sessions).toMatchObject(clean);
  });
});

test("the binary lists, searches, shows and counts a home in which every store is damaged", async () => {
  using home = new TempHome();
  const { id } = home.session("claude", { cwd: "/work/sound", steps: [{ user: "a sound session" }] });
  const sound = new Set(listFiles(home.dir));
  const tools = Map.groupBy(samples, ({ tool }) => tool);
  const random = seeded("all");
  for (const forms of tools.values()) await write(home, random.pick(forms));
  for (const path of listFiles(home.dir))
    if (!sound.has(path) && !/\.test-bin|\.cache|\.lock$|archive\.db|-(wal|shm)$/.test(path)) mutate(path, random);
  const commands = [["full", "--all"], ["search", "retry", "--all"], ["stats"], ["cb"], ["export"]];
  for (const args of commands) {
    const { stdout, stderr } = await home.cw(...args);
    expect(stdout, stderr).not.toBe("");
    expect(stdout).not.toMatch(/undefined|NaN|\[object|Invalid Date/);
  }
  expect(await home.json("search", "a sound session")).toMatchObject([{ id }]);
});
