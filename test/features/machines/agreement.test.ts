import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { freePort, hasSshd } from "../../../scripts/loopback-sshd";
import { MemoryStore } from "../../../src/features/knowledge/memory/store";
import { INDEX_SESSIONS } from "../../../src/features/machines/own-index";
import { Background } from "../../support/background";
import { snapshot } from "../../support/catalog";
import { TempHome } from "../../support/home";
import { addTurn, Fleet, RCLONE, syncThrough } from "./support";

const SHARED = ".config/crossweave/machines";
const table = async (home: TempHome, ...flags: string[]) => (await home.cw("sessions", "--machines", ...flags)).stdout;
const rowsWith = (text: string, title: string) => text.split("\n").filter((line) => line.includes(title));
const standings = async (home: TempHome) =>
  (await home.json("sessions", "--machines")).map(({ machine, turns, standing }) => [machine, turns, standing?.state]);

describe.skipIf(!hasSshd)("a session on two machines", () => {
  test("each end says which is ahead, and a later pull continues the thread", async () => {
    using fleet = new Fleet();
    const { here } = fleet;
    const laptop = await fleet.addMutual("laptop");
    const session = laptop.session("claude", "fix the lock");
    const cwd = here.mkdir("chosen");
    const first = await here.json("pull", session.id, "--cwd", cwd);
    expect(Date.parse(first.updated)).toBe(session.clock);
    expect(await standings(here)).toEqual([[undefined, 1, undefined]]);

    session.add({ user: "now test it" }, { reply: "Tested." });
    expect(rowsWith(await table(here), "fix the lock")).toEqual([
      expect.stringContaining("[behind laptop]"),
      expect.stringContaining("[on laptop] [ahead of desk]"),
    ]);
    const hits = async (text: string) =>
      (await here.json("search", "--machines", text)).map(({ machine, standing }) => [machine, standing?.state]);
    expect(await hits("lock now test it")).toEqual([
      ["laptop", "ahead"],
      [undefined, "behind"],
    ]);
    const second = await here.json("pull", session.id);
    expect((await here.json("stats")).turns).toBe(2);
    expect(second).toMatchObject({ turns: 2, cwd, thread: session.id, written: true });
    expect(rowsWith(await table(here), "fix the lock")).toEqual([expect.not.stringContaining("[")]);

    addTurn(here, second.path, "and document it", session.clock + 60_000);
    expect(rowsWith(await table(here), "fix the lock")).toEqual([expect.stringContaining("[ahead of laptop]")]);
    expect(await here.json("pull", session.id)).toMatchObject({ id: second.id, written: false });
    expect(rowsWith(await table(laptop), "fix the lock")).toEqual([
      expect.stringContaining("[behind desk]"),
      expect.stringContaining("[on desk] [ahead of laptop]"),
    ]);
    expect(await laptop.json("pull", "2")).toMatchObject({ turns: 3, thread: session.id });
    for (const home of [here, laptop])
      expect(rowsWith(await table(home), "fix the lock")).toEqual([expect.not.stringContaining("[")]);
  });

  test("when both ends have gone on, both say so, and a pull hides neither", async () => {
    using fleet = new Fleet();
    const { here } = fleet;
    const laptop = await fleet.addMutual("laptop");
    const session = laptop.session("claude", "fix the lock");
    const { path } = await here.json("pull", session.id);
    session.add({ user: "try a mutex" }, { reply: "Tried." });
    addTurn(here, path, "try a queue", session.clock + 60_000);
    expect(await standings(here)).toEqual([
      [undefined, 2, "diverged"],
      ["laptop", 2, "diverged"],
    ]);
    expect(await standings(laptop)).toEqual([
      [undefined, 2, "diverged"],
      ["desk", 2, "diverged"],
    ]);
    expect((await here.cw("pull", "2")).stderr).toContain("has turns that laptop lacks");
    expect(rowsWith(await table(here), "fix the lock")).toEqual(Array(2).fill(expect.not.stringContaining("laptop")));
  });

  test("a copy that 0.1.0 pulled, with no record and a later date, is still seen to be behind", async () => {
    using fleet = new Fleet();
    const { here } = fleet;
    const session = (await fleet.add("laptop")).session("claude", "fix the lock");
    here.session("claude", {
      id: session.id,
      start: Date.now() - 1000,
      steps: [{ user: "fix the lock" }, { reply: "Done." }],
    });
    session.add({ user: "now test it" }, { reply: "Tested." });
    await here.cw("machines", "laptop");
    expect(await standings(here)).toEqual([
      [undefined, 1, "behind"],
      ["laptop", 2, "ahead"],
    ]);
    expect(await here.json("pull", "2")).toMatchObject({ turns: 2, thread: session.id });
    expect(rowsWith(await table(here), "fix the lock")).toHaveLength(1);
  });

  test("a search gives a session once while its copies are level, and where its thread went on elsewhere", async () => {
    using fleet = new Fleet();
    const { here } = fleet;
    const laptop = await fleet.addMutual("laptop");
    const session = laptop.session("claude", "fix the lock");
    await here.cw("pull", session.id);
    const rows = async () => rowsWith((await here.cw("search", "--machines", "lock")).stdout, " ago ");
    expect(await rows()).toEqual([expect.not.stringContaining("laptop")]);
    laptop.fakeProgram("codex");
    await laptop.cw(session.id, "codex");
    expect((await here.cw("search", "--machines", "lock")).stdout).toMatch(/claude → codex .*\[on laptop\]/);
  });

  test("a listing finds the same project under another path, over ssh and from the sync directory", async () => {
    using fleet = new Fleet();
    const { here } = fleet;
    const laptop = await fleet.addMutual("laptop");
    const clone = (home: TempHome, path: string, url: string) => {
      Bun.spawnSync(["git", "init", "-q", home.path(path)], { env: home.env });
      Bun.spawnSync(["git", "remote", "add", "origin", url], { cwd: home.path(path), env: home.env });
      return home.path(path);
    };
    const project = clone(here, "src/shop", "https://example.com/me/shop");
    clone(laptop, "shop", "git@example.com:me/shop.git");
    const steps = [{ user: "add shipping" }];
    const { id } = laptop.session("claude", { cwd: laptop.mkdir("shop/api"), steps });
    laptop.session("claude", { cwd: clone(laptop, "src/shop", "https://example.com/other/shop"), steps });
    const wanted = [{ id }];
    expect(await table(here)).not.toContain("api");
    expect(await here.json("sessions", "--machines", "--project", project)).toMatchObject(wanted);

    laptop.env.CROSSWEAVE_MACHINES_DIR = here.mkdir(SHARED);
    await laptop.cw("machines", "--publish");
    fleet.client.addHost("laptop", freePort());
    expect(await here.json("sessions", "--machines", "--project", project)).toMatchObject(wanted);
  });

  test("a session that is too old for the index is listed and pulled, or else cw says what it did not see", async () => {
    using fleet = new Fleet();
    const { here } = fleet;
    const laptop = await fleet.addMutual("laptop");
    const { id } = laptop.session("codex", { start: Date.now() - 30 * 86400e3, steps: [{ user: "the oldest" }] });
    for (let count = 0; count < INDEX_SESSIONS; count++) laptop.session("claude", `task ${count}`);
    expect(await here.json("sessions", "--machines", "--tool", "codex")).toMatchObject([{ id }]);
    expect(await here.json("full", "--machines")).toHaveLength(INDEX_SESSIONS + 1);
    expect(await here.json("pull", id)).toMatchObject({ id, written: true });

    laptop.env.CROSSWEAVE_MACHINES_DIR = here.mkdir(SHARED);
    await laptop.cw("machines", "--publish");
    fleet.client.addHost("laptop", freePort());
    expect((await here.cw("sessions", "--machines", "--until", "2w")).stderr).toContain("only the newest 1000 of");
    expect((await here.cw("sessions", "--machines")).stderr).not.toContain("only the newest");
  });

  test("a thread on another machine is one row of a table, and its marks hold there", async () => {
    using fleet = new Fleet();
    const { here } = fleet;
    const laptop = await fleet.add("laptop");
    const [pinned, hidden, source] = ["old favourite", "noise", "fix the lock"].map((title) =>
      laptop.session("claude", title),
    );
    laptop.fakeProgram("codex");
    await laptop.cw(source.id, "codex");
    await laptop.cw("pin", pinned.id);
    await laptop.cw("hide", hidden.id);
    expect(rowsWith(await table(here, "laptop"), "[on laptop]")).toEqual([
      expect.stringContaining("★ old favourite"),
      expect.stringMatching(/claude → codex .* fix the lock/),
    ]);
    expect(rowsWith(await table(here, "--all"), "[on laptop]")).toHaveLength(4);
    expect(await here.json("sessions", "--machines")).toHaveLength(4);
    expect(rowsWith((await here.cw("search", "--machines", "fix the lock")).stdout, "[on laptop]")).toHaveLength(1);
    expect(await here.json("pull", pinned.id)).toMatchObject({ pinned: true });
  });

  test("ssh is preferred to the sync directory, whose age is given when it has to do", async () => {
    using fleet = new Fleet();
    const { here } = fleet;
    const laptop = await fleet.add("laptop");
    laptop.session("claude", "published");
    laptop.mkdir(SHARED);
    await laptop.cw();
    const generated_at = new Date(Date.now() - 3.5 * 3600e3).toISOString();
    here.write(
      `${SHARED}/laptop.json`,
      JSON.stringify({ ...JSON.parse(laptop.read(`${SHARED}/laptop.json`)), generated_at }),
    );
    laptop.session("claude", "brand new");
    const listed = async () => {
      const { stdout, stderr } = await here.cw("sessions", "--machines", "--json");
      return [JSON.parse(stdout).map(({ title }) => title), stderr];
    };
    expect(await listed()).toEqual([["published"], expect.stringMatching(/3h ago; cw machines laptop asks it/)]);
    await here.cw("machines", "laptop");
    expect(await listed()).toEqual([["brand new", "published"], ""]);
    fleet.client.addHost("laptop", freePort());
    expect(await listed()).toEqual([["published"], expect.stringMatching(/laptop is down[\s\S]*published 3h ago\n/)]);
  });

  test("a turn is published with no listing", async () => {
    using fleet = new Fleet();
    const { here } = fleet;
    const laptop = await fleet.add("laptop");
    for (const home of [here, laptop]) home.mkdir(".config/crossweave");
    symlinkSync(here.mkdir(SHARED), laptop.path(SHARED));
    laptop.session("claude", "fix the lock");
    await using background = new Background(laptop);
    await laptop.run(["hooks", "run", "stop"], { input: "{}" });
    await background.done();
    expect(await here.json("sessions", "--machines")).toMatchObject([{ title: "fix the lock", machine: "laptop" }]);
  });

  test("show asks only for what it prints, and prints what the other machine would", async () => {
    using fleet = new Fleet();
    const { here } = fleet;
    const laptop = await fleet.add("laptop");
    const steps = Array.from({ length: 200 }, (_, turn) => [
      { user: turn === 90 ? "find the quokka" : `step ${turn}` },
      { run: "make", output: "a line of the log\n".repeat(200) },
      { reply: "Done." },
    ]).flat();
    const { id } = laptop.session("claude", { steps });
    const request = { version: 1, ask: "session", tool: "claude", id, view: { budget: 24_000 } };
    expect((await laptop.run(["peer"], { input: JSON.stringify(request) })).stdout.length).toBeLessThan(50_000);
    await here.cw("sessions", "--machines", "laptop");
    expect((await here.json("show", "1")).messages).toEqual((await laptop.json("show", id)).messages);

    const env = { CROSSWEAVE_COLOR: "always", CW_LANG: "de" };
    await Promise.all([here.cw("search", "--machines", "quokka"), laptop.cw("search", "quokka")]);
    const [far, near] = await Promise.all([here, laptop].map((home) => home.run(["show", "1"], { env })));
    const fromTheHit = ({ stdout }) => stdout.slice(stdout.indexOf("quokka"));
    expect(fromTheHit(far)).toContain("Zeichen");
    expect(fromTheHit(far)).toBe(fromTheHit(near));
  });
});

describe.skipIf(!hasSshd || !RCLONE)("machines that sync", () => {
  async function syncing(fleet: Fleet, storage: TempHome) {
    const laptop = await fleet.add("laptop");
    for (const home of [fleet.here, laptop]) syncThrough(home, storage);
    const send = async (from: TempHome, to: TempHome) => {
      expect((await from.cw("sync")).code).toBe(0);
      return to.json("sync", "--pull");
    };
    return { here: fleet.here, laptop, send };
  }

  test("a session that was also imported is listed and found once, before and after a pull", async () => {
    using fleet = new Fleet();
    using storage = new TempHome();
    const { here, laptop, send } = await syncing(fleet, storage);
    const { id } = laptop.session("claude", "fix the lock");
    await laptop.cw("export", "--out", "out");
    await here.cw("import", "--in", laptop.path("out"));
    await send(laptop, here);
    expect(await here.json("sessions", "--machines")).toMatchObject([{ tool: "claude", machine: "laptop" }]);
    await here.cw("machines", "laptop");
    expect(await here.json("search", "--machines", "lock")).toMatchObject([{ tool: "claude", machine: "laptop" }]);
    await send(here, laptop);
    expect(await laptop.json("sessions", "--machines")).toMatchObject([{ tool: "claude", id }]);
    await here.cw("pull", id);
    expect(await here.json("sessions", "--machines")).toMatchObject([{ tool: "claude", id, kept: false }]);
  });

  async function importedAndSynced(fleet: Fleet, storage: TempHome) {
    const { here, laptop, send } = await syncing(fleet, storage);
    const session = laptop.session("claude", "find the quokka");
    await laptop.cw("export", "--out", "out");
    await here.cw("import", "--in", laptop.path("out"));
    await send(laptop, here);
    await here.cw("machines", "laptop");
    return { here, laptop, send, id: session.id };
  }

  const filesWithQuokka = (home: TempHome) =>
    Bun.spawnSync(["grep", "-rl", "quokka", home.path(".cache"), home.path(".local/share/cw")]).stdout.toString();

  test("forgetting an imported copy forgets the session that it was made from", async () => {
    using fleet = new Fleet();
    using storage = new TempHome();
    const { here, id } = await importedAndSynced(fleet, storage);
    const { stderr } = await here.cw("forget", id, "-y");
    expect(stderr).toMatch(/another machine's synced copy in .*claude\./);
    expect(await here.json("sessions", "--machines")).toEqual([]);
    expect(await here.json("search", "--machines", "quokka")).toEqual([]);
    expect(filesWithQuokka(here)).toBe("");
  });

  test("forgetting a pulled session erases its imported copy from the trash", async () => {
    using fleet = new Fleet();
    using storage = new TempHome();
    const { here, id } = await importedAndSynced(fleet, storage);
    await here.cw("pull", id);
    expect((await here.cw("forget", "claude", id, "-y")).stdout).toContain(`Forgot imported ${id}`);
    expect(filesWithQuokka(here)).toBe("");
  });

  test("a forgotten session does not come back as another machine's imported copy", async () => {
    using fleet = new Fleet();
    using storage = new TempHome();
    const { here, laptop, id } = await importedAndSynced(fleet, storage);
    await laptop.cw("forget", id, "-y");
    expect((await here.cw("sync")).stdout).toContain("Sent 1 of 1");
    await laptop.cw("sync", "--pull");
    expect(await laptop.json("sessions", "--machines")).toEqual([]);
    expect(await laptop.json("search", "--machines", "quokka")).toEqual([]);
  });

  test("names and pins travel both ways, and an echo undoes nothing", async () => {
    using fleet = new Fleet();
    using storage = new TempHome();
    const { here, laptop, send } = await syncing(fleet, storage);
    const { id } = laptop.session("claude", "fix the lock");
    await send(laptop, here);
    // A copy that is rebuilt from a synced transcript is given its title as a name, which is no rename.
    expect(await here.json("pull", id)).toMatchObject({ original: false });
    await laptop.cw("rename", id, "The lock");
    await laptop.cw("pin", id);
    expect(await send(laptop, here)).toMatchObject({ labels: 2 });
    expect(await here.json("sessions", "--machines")).toMatchObject([{ title: "The lock", pinned: true }]);

    await here.cw("sync");
    await laptop.cw("unpin", id);
    expect(await laptop.json("sync", "--pull")).toMatchObject({ labels: 0 });
    await here.cw("rename", id, "The deadlock");
    await send(here, laptop);
    await send(laptop, here);
    for (const home of [here, laptop])
      expect(await home.json("sessions")).toMatchObject([{ title: "The deadlock", pinned: false }]);
  });

  test("memories reach the same project there, count once, and leave when they are erased at home", async () => {
    using fleet = new Fleet();
    using storage = new TempHome();
    const { here, laptop, send } = await syncing(fleet, storage);
    const session = laptop.session("claude", "a private matter");
    const [project, time] = [laptop.mkdir("app"), Date.now()];
    const cited = { key: `claude:~/.claude:${session.id}`, tool: "claude", id: session.id };
    using theirs = new MemoryStore(laptop.host);
    const { id: tabs } = theirs.remember({ category: "preferences", text: "Indent with tabs", project, time });
    theirs.remember({ category: "cases", text: "The quokka test needs Redis", project, time, session: cited });
    const held = () => {
      using store = new MemoryStore(here.host);
      return store
        .list()
        .map(({ text, project, mentions }) => [text, project, mentions])
        .sort();
    };
    expect(await send(laptop, here)).toMatchObject({ memories: 1 });
    here.mkdir("app");
    expect(await here.json("sync", "--pull")).toMatchObject({ memories: 1 });
    expect(await send(here, laptop)).toMatchObject({ memories: 0 });
    expect(held()).toEqual([
      ["Indent with tabs", null, 1],
      ["The quokka test needs Redis", here.path("app"), 1],
    ]);
    expect(theirs.list().map(({ mentions }) => mentions)).toEqual([1, 1]);

    await laptop.cw("forget", session.id, "-y");
    expect(JSON.stringify(snapshot(laptop.path("dump")))).not.toContain("quokka");
    theirs.dismiss([tabs]);
    await send(laptop, here);
    expect(held()).toEqual([]);
  });
});
