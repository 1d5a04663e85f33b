// A later reader or redactor must reach what is archived already, and must not look like a rewrite.
import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { exec } from "../features/upkeep/support";
import { snapshot } from "../support/catalog";
import { TempHome } from "../support/home";

const ARCHIVE = ".local/share/cw/archive.db";

/** Gives a function that runs cw from source, with its reader or its redactor at a higher version. */
function laterCw(home: TempHome, LATER: "reader" | "redactor") {
  const bun = [
    process.execPath,
    "--no-env-file",
    `--config=${devNull}`,
    "--preload",
    join(import.meta.dir, "later-cw.ts"),
  ];
  return async (...args: string[]) => {
    const { stdout, stderr } = await exec(
      home,
      [...bun, join(import.meta.dir, "../../src/main.ts"), ...args, "--json"],
      { env: { LATER } },
    );
    expect(stderr).not.toMatch(/^cw: /);
    return JSON.parse(stdout);
  };
}

function unpacked(home: TempHome) {
  using db = new Database(home.path(ARCHIVE));
  const frames = db.query("SELECT data FROM blocks UNION ALL SELECT data FROM pieces").values().flat();
  return frames.map((frame) => Bun.zstdDecompressSync(frame).toString()).join();
}

/** A home with a session in each state that a copy can be in. Each says `text`, as a prompt and as a reply. */
async function archivedHome(text: string) {
  const home = new TempHome();
  const start = Date.now() - 86400e3;
  const make = (tool: string, name: string) =>
    home.session(tool, {
      start,
      steps: [{ user: `${name} ${text}` }, { run: "make", output: "ok" }, { reply: `answer ${text}` }],
    });
  const [live, original, rewritten] = ["live", "original", "rewritten"].map((name) => make("claude", name));
  const [bare, rebuilt] = ["bare", "rebuilt"].map((name) => make("codex", name));
  const sideFile = home.write(`${live.path.replace(/\.jsonl$/, "")}/tool-results/a.txt`, "narwhal");
  await home.cw("index");
  for (const path of [original.path, bare.path, rebuilt.path, sideFile]) rmSync(path);
  await home.cw("restore", rebuilt.id);
  home.session("claude", { id: rewritten.id, start, steps: [{ user: "another start" }] });
  await home.cw("index");
  return Object.assign(home, { live, original, rewritten, bare, rebuilt });
}

const ids = (rows: { id: string }[]) => rows.map(({ id }) => id).sort();

test("a later redactor masks every copy, at once for whoever reads and then on disk", async () => {
  using home = await archivedHome("swordfish");
  const { live, original, bare, rebuilt, rewritten } = home;
  const { tokens } = await home.json("stats");
  const cw = laterCw(home, "redactor");
  for (const args of [["full", "--all"], ["show", bare.id], ["restore"]])
    expect(JSON.stringify(await cw(...args))).toMatch(/^(?!.*swordfish).*\[redacted\]/);
  expect(await cw("search", "swordfish")).toEqual([]);
  expect(ids(await cw("search", "answer"))).toEqual(ids([live, original, bare, rebuilt]));
  expect(ids(await cw("search", "narwhal"))).toEqual([live.id]);

  await cw("index");
  expect(unpacked(home) + JSON.stringify([snapshot(home.path(".local")), snapshot(home.path(".cache"))])).not.toContain(
    "swordfish",
  );
  expect((await cw("stats")).tokens).toEqual(JSON.parse(JSON.stringify(tokens).replaceAll("swordfish", "[redacted]")));
  expect(ids(await cw("restore"))).toEqual(ids([original, bare, rewritten]));
  expect(home.read((await cw("restore", original.id)).path)).toContain("answer [redacted]");
});

test("a later reader reads again what is live, and what is kept with an original", async () => {
  using home = await archivedHome("misread");
  const { live, original, bare, rebuilt, rewritten } = home;
  const { tokens } = await home.json("stats");
  live.add({ user: "one more turn" });
  const cw = laterCw(home, "reader");
  expect(ids(await cw("search", "mended"))).toEqual(ids([live, original]));
  expect(ids(await cw("search", "answer"))).toEqual(ids([live, original, bare, rebuilt]));
  expect(ids(await cw("search", "narwhal"))).toEqual([live.id]);
  expect((await cw("stats")).tokens).toEqual(tokens);
  expect((await cw("show", rebuilt.id, "--full")).messages).toHaveLength(4);
  expect(ids(await cw("restore"))).toEqual(ids([original, bare, rewritten]));
  expect(await cw("restore", original.id)).toMatchObject({ original: true });
  using db = new Database(home.path(ARCHIVE));
  expect(db.query("SELECT count(*) FROM copies").values()).toEqual([[6]]);
});
