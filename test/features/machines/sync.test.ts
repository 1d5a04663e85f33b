import { describe, expect, test } from "bun:test";
import { readFileSync, rmSync } from "node:fs";
import { basename, relative } from "node:path";
import { requireAgent } from "../../../src/agents/registry";
import { Catalog } from "../../../src/catalog/catalog";
import { planMirrorUpdate, updateOwnMirror } from "../../../src/features/machines/transfer/own-mirror";
import { listFiles } from "../../../src/platform/files";
import { snapshot } from "../../support/catalog";
import { TempHome } from "../../support/home";
import { namedHome, RCLONE, SECRET, syncThrough } from "./support";

/** A machine whose standing remote, `box`, is a folder in `storage`. */
function machine(name, storage) {
  const home = namedHome(name);
  syncThrough(home, storage);
  home.fakeProgram("ssh", "process.exit(255)");
  return home;
}

const filesIn = (folder) => listFiles(folder).map((path) => relative(folder, path));

test("a cw that reads or masks better writes the mirror again", async () => {
  using home = namedHome("laptop");
  home.session("claude", "fix the lock");
  const rewritten = async () => {
    using catalog = new Catalog(home.host);
    const update = await planMirrorUpdate(catalog);
    await updateOwnMirror(catalog, update);
    return update.stale.length;
  };
  expect([await rewritten(), await rewritten()]).toEqual([1, 0]);
  const claude = requireAgent("claude");
  claude.revision++;
  using _ = { [Symbol.dispose]: () => void claude.revision-- };
  expect(await rewritten()).toBe(1);
});

describe.skipIf(!RCLONE || process.platform === "win32")("cw sync", () => {
  test("a session is listed, searched, read and pulled while its machine is off", async () => {
    using storage = new TempHome();
    using laptop = machine("laptop", storage);
    using desk = machine("desk", storage);
    laptop.write(".claude/.credentials.json", "{}");
    const long = { run: "cat log", output: "a line of the log\n".repeat(100_000) };
    const steps = [{ user: "fix the lock" }, long, { reply: `A deadlock; the key is ${SECRET}` }];
    const session = laptop.session("claude", { cwd: laptop.mkdir("app"), steps });
    expect(await laptop.json("sync", "--dry-run")).toMatchObject({ transcripts: 1 });
    expect([filesIn(storage.dir), laptop.exists("dump")]).toEqual([[], false]);
    await laptop.cw("sync");
    const files = filesIn(storage.dir);
    expect(files.map((file) => file.replace(/-\w{8}\//, "/"))).toEqual([
      "cw/laptop/index.json",
      `cw/laptop/sessions/claude.${session.id}.jsonl.zst`,
    ]);
    expect(String(Bun.zstdDecompressSync(readFileSync(storage.path(files[1]))))).toContain("the key is [redacted]");
    expect(await laptop.json("sync")).toMatchObject({ transcripts: 0 });

    storage.write("cw/other/notes.txt", "not cw's");
    expect(await desk.json("sync", "--pull")).toMatchObject({ transcripts: 1 });
    expect(filesIn(desk.path("dump"))).toHaveLength(2);
    expect(await desk.json("sessions", "--machines")).toMatchObject([{ id: session.id, machine: "laptop" }]);
    expect(await desk.json("search", "--machines", "deadlock")).toMatchObject([{ id: session.id, match: "exact" }]);
    expect((await desk.cw("show", "1")).stdout).toContain("A deadlock");
    const cwd = desk.mkdir("app");
    expect(await desk.json("pull", "1")).toMatchObject({ tool: "claude", id: session.id, cwd });
    expect(desk.calls("ssh")).toEqual([]);
  });

  test("synced transcripts are ranked by the same engine, and stay out of all that is about this machine", async () => {
    using storage = new TempHome();
    using laptop = machine("laptop", storage);
    using desk = machine("desk", storage);
    const rewound = [{ user: "start" }, { user: "wrong" }, { rewind: 1 }, { user: "go" }];
    const edit = { edit: desk.path("app/a.ts"), from: "a", to: "b" };
    const steps = [...rewound, edit, { reply: "the postgres migration failed" }];
    const wanted = laptop.session("claude", { cwd: laptop.mkdir("app"), steps });
    const other = laptop.session("codex", "install postgres");
    await laptop.cw("sync");
    await desk.cw("sync", "--pull");
    const search = (...args) => desk.json("search", "--machines", ...args);
    const ids = async (...args) => (await search(...args)).map(({ id }) => id);
    expect(await ids("postgres", "--tool", "codex")).toEqual([other.id]);
    expect(await ids("postgres", "--project", desk.mkdir("app"))).toEqual([wanted.id]);
    expect(await ids("postgres", "--in", "prompts")).toEqual([other.id]);
    const [{ place }] = await laptop.json("search", "postgers migrations");
    expect(await search("postgers migrations")).toMatchObject([
      { id: wanted.id, machine: "laptop", place },
      { id: other.id },
    ]);
    expect((await desk.cw("show", "1")).stdout).toContain("The hit is in turn 2 of 2");

    for (const command of [
      ["sessions", "--all"],
      ["search", "postgres"],
      ["trace", "app/a.ts"],
    ])
      expect(await desk.json(...command)).toEqual([]);
    expect([await desk.json("stats"), await desk.json("sync")]).toMatchObject([{ sessions: 0 }, { sessions: 0 }]);
    for (const path of listFiles(desk.path(".cache/crossweave/synced"))) desk.write(path, "damage".repeat(1000));
    expect(await ids("postgres")).toHaveLength(2);
  });

  test("what leaves the mirror, or is forgotten on either machine, is erased from its index", async () => {
    using storage = new TempHome();
    using laptop = machine("laptop", storage);
    using desk = machine("desk", storage);
    const [there, here, edited] = ["quokka", "wombat", "numbat", "dingo"].map((word) => laptop.session("claude", word));
    const held = () => JSON.stringify(snapshot(desk.path(".cache"))).match(/quokka|wombat|numbat|dingo/g) ?? [];
    const exchange = async () => [await laptop.cw("sync"), await desk.cw("sync", "--pull")];
    await exchange();
    expect(new Set(held()).size).toBe(4);
    await laptop.cw("forget", there.id, "-y");
    laptop.write(edited.path, laptop.read(edited.path).replace("numbat", "rewritten"));
    await exchange();
    expect(new Set(held())).toEqual(new Set(["wombat", "dingo"]));
    await desk.cw("pull", here.id, "--cwd", desk.dir);
    await desk.cw("forget", here.id, "-y");
    expect(new Set(held())).toEqual(new Set(["dingo"]));
    rmSync(desk.path("dump"), { recursive: true });
    expect([await desk.json("search", "--machines", "dingo"), held()]).toEqual([[], []]);
  });

  test("forget names the synced copy; --prune shows it, asks, and touches only this machine's folder", async () => {
    using storage = new TempHome();
    using laptop = machine("laptop", storage);
    using namesake = machine("laptop", storage);
    const secret = laptop.session("claude", "a private matter");
    laptop.session("codex", "add retries");
    namesake.session("claude", "other work");
    await laptop.cw("sync");
    await namesake.cw("sync");
    await namesake.cw("sync", "--pull");
    const before = filesIn(storage.dir);
    expect((await laptop.cw("forget", secret.id, "-y")).stderr).toMatch(/jsonl\.zst at box:cw \(cw sync --prune/);
    expect(await laptop.cw("sync", "--prune")).toMatchObject({ code: 2, stderr: expect.stringContaining(secret.id) });
    await laptop.cw("sync", "--prune", "--dry-run");
    await laptop.cw("sync");
    expect(filesIn(storage.dir)).toEqual(before);
    await laptop.cw("sync", "--prune", "-y");
    expect(filesIn(storage.dir)).toEqual(before.filter((file) => !file.includes(secret.id)));
    await namesake.cw("sync", "--pull");
    expect(filesIn(namesake.path("dump")).join()).not.toContain(secret.id);
    expect((await namesake.json("sessions", "--machines")).map(({ title }) => title)).toEqual([
      "other work",
      "add retries",
    ]);
  });

  test("forget names the copy at the remote of a session that has left the mirror", async () => {
    using storage = new TempHome();
    using laptop = machine("laptop", storage);
    const { id } = laptop.session("claude", "a private matter");
    await laptop.cw("sync");
    await laptop.cw("delete", id, "-y");
    await laptop.cw("sync");
    const copy = filesIn(storage.dir).find((file) => file.includes(id));
    expect((await laptop.cw("forget", id, "-y")).stderr).toContain(`${basename(copy)} at box:cw`);
  });

  test("a machine keeps its folder when its cache is cleared and its name changes", async () => {
    using storage = new TempHome();
    using laptop = machine("laptop", storage);
    const session = laptop.session("claude", "a private matter");
    await laptop.cw("sync");
    const [index] = filesIn(storage.dir);
    rmSync(laptop.path(".cache"), { recursive: true });
    laptop.env.CROSSWEAVE_MACHINE_NAME = "laptop.lan";
    await laptop.cw("forget", session.id, "-y");
    await laptop.cw("sync", "--prune", "-y");
    expect(filesIn(storage.dir)).toEqual([index]);
    expect(JSON.parse(storage.read(index))).toMatchObject({ machine: "laptop.lan", sessions: [] });
  });

  test("a lost archive is not taken for a deletion, and does not bring back what was forgotten", async () => {
    using storage = new TempHome();
    using laptop = machine("laptop", storage);
    const [kept, secret, deleted] = ["kept", "private", "deleted"].map((prompt) => laptop.session("claude", prompt));
    await laptop.cw("forget", secret.id, "-y");
    await laptop.cw("sync");
    rmSync(kept.path);
    await laptop.cw("delete", deleted.id, "-y");
    rmSync(laptop.path(".local/share/cw/archive.db"));
    expect((await laptop.cw("sync", "--prune", "-y")).code).toBe(0);
    const [index, ...transcripts] = filesIn(storage.dir);
    expect(transcripts).toEqual([expect.stringContaining(kept.id)]);
    expect(JSON.parse(storage.read(index)).sessions).toMatchObject([{ id: kept.id }]);
  });

  test("a session that cannot be read stays on offer, and is not pruned", async () => {
    using storage = new TempHome();
    using laptop = machine("laptop", storage);
    const session = laptop.session("claude", "fix the lock");
    await laptop.cw("sync");
    const before = filesIn(storage.dir);
    laptop.write(session.path, "not JSON\n");
    expect(await laptop.cw("sync", "--prune", "-y")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("nothing is pruned"),
    });
    await laptop.cw("sync");
    expect(filesIn(storage.dir)).toEqual(before);
    expect(storage.read(before[0])).toContain(session.id);
  });

  test("a damaged copy is refused, and a remote that is wrong is named", async () => {
    using storage = new TempHome();
    using laptop = machine("laptop", storage);
    using desk = machine("desk", storage);
    const session = laptop.session("claude", "fix the lock");
    expect((await desk.cw("sync", "--pull")).stderr).toContain("box:cw is not there");
    await laptop.cw("sync");
    const [, file] = listFiles(storage.dir);
    storage.write(file, Bun.zstdCompressSync(String(Bun.zstdDecompressSync(readFileSync(file))).replace(/.*\n$/, "")));
    await desk.cw("sync", "--pull");
    expect(await desk.cw("pull", session.id)).toMatchObject({ code: 1, stderr: expect.stringContaining("cut short") });
    expect((await desk.cw("sync", "--remote", "box")).stderr).toContain("write box:PATH");
    expect((await desk.cw("sync", "--remote", "nowhere:x")).stderr).toContain("rclone config");
  });
});
