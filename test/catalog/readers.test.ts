// Readers take no lock, and see one snapshot.
import { Database } from "bun:sqlite";
import { expect, spyOn, test } from "bun:test";
import { rmSync } from "node:fs";
import { readWhole } from "../../src/agents/read";
import { messagesOf } from "../../src/catalog/archive";
import { Catalog } from "../../src/catalog/catalog";
import { search } from "../../src/catalog/search";
import { listSessions, resolveReference } from "../../src/catalog/sessions";
import { tryLock } from "../../src/platform/lock";
import { binary } from "../support/binary";
import { TempHome } from "../support/home";

test("a session that is being read stays whole while another cw archives a new turn of it", async () => {
  using home = new TempHome();
  const steps = Array.from({ length: 20 }, (_, at) => [
    { user: `turn ${at}` },
    { run: "cat", output: "x ".repeat(9000) },
  ]);
  const session = home.session("claude", { steps: steps.flat() });
  using catalog = new Catalog(home.host);
  const messages = await messagesOf(catalog, await resolveReference(catalog, session.id));
  const [whole, slow] = [[...messages], messages[Symbol.iterator]()];
  const first = slow.next().value;
  session.add({ user: "one more" }, { run: "ls", output: "done" });
  expect(await home.json("index")).toMatchObject({ refreshed: 1 });
  expect([first, ...slow]).toEqual(whole);
});

test("every reading command answers while another cw is in the middle of a write", async () => {
  using home = new TempHome();
  const { id } = home.session("claude", {
    steps: [{ user: "carve it" }, { edit: home.path("a.c"), from: "1", to: "2" }],
  });
  await home.cw("index");
  using _ = tryLock(home.path(".local/share/cw/archive.lock"));
  using archive = new Database(home.path(".local/share/cw/archive.db"));
  using index = new Database(home.path(".cache/crossweave/index.db"));
  archive.run("BEGIN EXCLUSIVE; DELETE FROM blocks");
  index.run("BEGIN EXCLUSIVE; DELETE FROM state");
  expect(await home.json("search", "carve")).toMatchObject([{ id }]);
  expect(await home.json("trace", "a.c")).toMatchObject([{ id }]);
  expect(await home.json("stats")).toMatchObject({ sessions: 1 });
  const added = home.session("codex", "paint it");
  expect(await home.json("sessions")).toMatchObject([{ id: added.id }, { id }]);
  expect(await home.cw("show", added.id)).toMatchObject({ stdout: expect.stringContaining("paint it"), stderr: "" });
});

test("showing a session leaves a missing index for the next search to build", async () => {
  using home = new TempHome();
  const [shown, other] = [home.session("claude", "carve it"), home.session("claude", "paint it")];
  await home.cw("index");
  rmSync(home.path(".cache"), { recursive: true });
  shown.add({ user: "and a spout" });
  expect((await home.cw("show", shown.id)).stdout).toContain("and a spout");
  {
    using catalog = new Catalog(home.host);
    expect(catalog.index.signedTo(catalog.archive)).toBe(-1);
  }
  expect(await home.json("search", "spout")).toMatchObject([{ id: shown.id }]);
  expect(await home.json("search", "paint")).toMatchObject([{ id: other.id }]);
});

test("a bug in a search is not taken for a damaged index", async () => {
  using home = new TempHome();
  home.session("claude", "carve it");
  await home.cw("index");
  using catalog = new Catalog(home.host);
  const filter = {
    get keys() {
      throw new TypeError("a bug");
    },
  };
  const discard = spyOn(catalog, "discardIndex");
  await expect(search(catalog, "carve", filter)).rejects.toThrow("a bug");
  expect(discard).not.toHaveBeenCalled();
});

test("a kept session is listed as the archive has it, not as it was last listed", async () => {
  using home = new TempHome();
  const session = home.session("claude", "carve it");
  await home.cw("index");
  session.add({ user: "and a spout" });
  expect(await home.json("sessions")).toMatchObject([{ turns: 2 }]);
  rmSync(session.path);
  expect(await home.json("sessions")).toMatchObject([{ turns: 1, kept: true }]);
});

test("a kept session is not hidden because its transcript was last seen empty", async () => {
  using home = new TempHome();
  const { id, path } = home.session("claude", "carve it");
  await home.cw("index");
  home.write(path, "");
  expect(await home.json("sessions")).toEqual([]);
  rmSync(path);
  expect(await home.json("search", "carve")).toMatchObject([{ id, kept: true }]);
  expect(await home.json("sessions")).toMatchObject([{ id, turns: 1 }]);
});

test("a listing keeps a session that another cw archives in the middle of it", async () => {
  using home = new TempHome();
  const session = home.session("claude", "carve it");
  await home.cw("index");
  session.add({ user: "and a spout" });
  using catalog = new Catalog(home.host);
  const { table } = catalog;
  const stamps = table.stamps.bind(table);
  const newest = table.newest.bind(table);
  // The other cw commits once the rows have been gone through, and before anything else is asked of the table.
  let due = false;
  const archiveIfDue = () => {
    if (due) Bun.spawnSync([binary(), "index"], { env: home.env });
    due = false;
  };
  spyOn(table, "newest").mockImplementation((filter) => {
    due = true;
    return newest(filter);
  });
  spyOn(table, "stamps").mockImplementation((...args) => {
    archiveIfDue();
    return stamps(...args);
  });
  expect(await listSessions(catalog)).toMatchObject([{ turns: 2 }]);
  expect(due).toBe(false);
});

test("a slow listing's older reading does not outlast the archive's newer one", async () => {
  using home = new TempHome();
  const session = home.session("claude", "carve it");
  using catalog = new Catalog(home.host);
  const [source] = catalog.stores({ tools: ["claude"] })[0].sources.values();
  const reading = await readWhole(source);
  session.add({ user: "and a spout" });
  await home.cw("index");
  catalog.table.save(source, reading);
  expect(await home.json("stats")).toMatchObject({ turns: 2 });
  expect(await home.json("sessions")).toMatchObject([{ turns: 2 }]);
});
