import { expect, test } from "bun:test";
import { renameSync, rmSync, utimesSync } from "node:fs";
import { TempHome } from "../support/home";
import { connect } from "../ui/mcp/support";

const ids = (sessions) => sessions.map(({ id }) => id);
const rowsIn = ({ stdout }) => [...stdout.matchAll(/^. +\d+ +\S+ .*?\b([\da-f]{8})/gm)].map(([, id]) => id);
const short = (...sessions) => sessions.map(({ id }) => id.slice(0, 8));

async function handOver(home, from, tool) {
  home.fakeProgram(tool);
  const before = ids(await home.json("full"));
  await home.cw(from.id, tool);
  return (await home.json("full")).find(({ id }) => !before.includes(id));
}

async function threeHops(home) {
  const cwd = home.mkdir("shop");
  const other = home.session("claude", "unrelated chores");
  const steps = [{ user: "add the sales tax" }, { reply: "The tax is rounded." }];
  const first = home.session("claude", { cwd, steps });
  const second = await handOver(home, first, "codex");
  const third = await handOver(home, second, "qwen");
  return { other, first, second, third };
}

test("a table has a thread once, as its newest session, and JSON has every session", async () => {
  using home = new TempHome();
  const { other, first, second, third } = await threeHops(home);
  expect(rowsIn(await home.cw())).toEqual(short(third, other));
  expect(rowsIn(await home.cw("sessions", "--limit", "2"))).toEqual(short(third, other));
  expect(rowsIn(await home.cw("sessions", "--all"))).toEqual(short(third, second, first, other));
  expect(rowsIn(await home.cw("sessions", "--tool", "claude,codex"))).toEqual(short(second, other));
  expect((await home.json("sessions")).map(({ id, thread, continuedIn }) => [id, thread, continuedIn])).toEqual([
    [third.id, first.id, null],
    [second.id, first.id, third.id],
    [first.id, first.id, second.id],
    [other.id, other.id, null],
  ]);
});

test("a search has a thread once, in the newest session that carries the hit", async () => {
  using home = new TempHome();
  const { first, second, third } = await threeHops(home);
  expect(rowsIn(await home.cw("search", "rounded tax"))).toEqual(short(third));
  expect((await home.cw("show", "1")).stdout).toContain("The tax is rounded.");
  expect(rowsIn(await home.cw("search", "rounded tax", "--all"))).toHaveLength(3);
  expect(ids(await home.json("search", "rounded tax")).sort()).toEqual(ids([first, second, third]).sort());
});

test("an earlier session stands for its thread once the later ones are deleted", async () => {
  using home = new TempHome();
  const { other, second, third } = await threeHops(home);
  await home.cw("delete", third.id, "-y", "--force");
  expect(rowsIn(await home.cw())).toEqual(short(second, other));
  expect((await home.json("sessions"))[0].continuedIn).toBeNull();
});

test("a migrated copy stands for its original, though both have the same times", async () => {
  using home = new TempHome();
  const original = home.session("claude", { cwd: home.mkdir("old"), steps: [{ user: "tax" }, { reply: "Done." }] });
  const copy = await home.json("migrate", original.id, home.mkdir("new"));
  expect(copy.thread).toBe(original.id);
  expect(rowsIn(await home.cw())).toEqual(short(copy));
  expect(rowsIn(await home.cw("search", "tax"))).toEqual(short(copy));
  expect(rowsIn(await home.cw("sessions", "--cwd", "old"))).toEqual(short(original));
});

const said = (user) => [{ user }, { reply: "Done." }];

test("a moved project's sessions, memories and notes follow it, once", async () => {
  using home = new TempHome();
  const [old, src] = [home.mkdir("old-shop"), home.mkdir("old-shop/src")];
  home.write("old-shop/.git/HEAD", "ref: refs/heads/main\n");
  const root = home.session("claude", { cwd: old, steps: said("at the root") });
  const inside = home.session("codex", { cwd: src, steps: said("further in") });
  const handed = await handOver(home, root, "qwen");
  const neighbour = home.session("claude", { cwd: home.mkdir("old-shop-2"), steps: said("next door") });
  await home.cw("memory", "save", "--cwd", old, "Prices include tax");
  home.write(
    "vault/old-shop/a.md",
    `---\nsession: ${root.id}\ntool: claude\nroot: "~/old-shop"\n---\n# Tax\nRound late.\n`,
  );
  home.env.CW_VAULT = home.path("vault");
  renameSync(old, home.path("shop"));

  const copies = await home.json("migrate", "old-shop", "shop");
  expect(copies.map(({ tool, cwd, thread }) => [tool, cwd, thread]).sort()).toEqual([
    ["codex", home.path("shop/src"), inside.id],
    ["qwen", home.path("shop"), root.id],
  ]);
  expect(rowsIn(await home.cw()).sort()).toEqual(short(...copies, neighbour).sort());
  expect(ids(await home.json("sessions", "--project", "shop")).sort()).toEqual(
    ids([...copies, root, inside, handed]).sort(),
  );
  expect(await home.json("memory search", "--cwd", "shop")).toMatchObject([{ text: "Prices include tax" }]);
  expect((await home.run(["memory", "save", "prices include tax"], { cwd: home.path("shop") })).stdout).toContain(
    "Already",
  );
  expect((await home.run(["context"], { cwd: home.path("shop") })).stdout).toContain("Round late.");
  expect(await home.json("migrate", "old-shop", "shop")).toEqual([]);
  expect(await home.cw("migrate", "never", "shop")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no session"),
  });
});

test("a dry run of a move writes nothing, and the move takes the sessions that only the archive has", async () => {
  using home = new TempHome();
  const [live, kept] = ["tax", "refunds"].map((user) =>
    home.session("claude", { cwd: home.mkdir("old"), steps: said(user) }),
  );
  await home.cw("index");
  rmSync(kept.path);
  const to = home.path("new");
  renameSync(home.path("old"), to);
  expect(await home.json("migrate", "old", "new", "--dry-run")).toMatchObject([
    { id: live.id, to },
    { id: kept.id, to },
  ]);
  expect((await home.cw("migrate", kept.id, "new", "--dry-run")).stdout).toMatch(/^Would copy to ~\/new: .*refunds$/m);
  expect((await home.cw("migrate", kept.id, "nowhere", "--dry-run")).code).toBe(1);
  expect(await home.json("full")).toHaveLength(2);
  expect(await home.json("migrate", "old", "new")).toMatchObject([
    { thread: live.id, cwd: to, kept: false },
    { thread: kept.id, cwd: to, kept: false, title: "refunds" },
  ]);
  expect(await home.json("migrate", "old", "new")).toEqual([]);
});

test("stats count a session and its copies once, where it was last", async () => {
  using home = new TempHome();
  const original = home.session("claude", { cwd: home.mkdir("old"), steps: ["tax", "refunds"].flatMap(said) });
  const copy = await home.json("migrate", original.id, home.mkdir("new"));
  await home.cw("migrate", copy.id, home.mkdir("newer"));
  const counts = { sessions: 1, turns: 2 };
  expect(await home.json("stats")).toMatchObject({ ...counts, directories: [{ ...counts, cwd: home.path("newer") }] });
  expect(await home.json("stats", "--all")).toMatchObject({ sessions: 3, turns: 2 });
});

test("a migrated copy has the marks of its original's note and wiki pages", async () => {
  using home = new TempHome();
  home.env.CW_VAULT = home.mkdir("vault");
  const { id } = home.session("claude", { cwd: home.mkdir("old"), steps: said("tax") });
  home.write("vault/old/a.md", `---\nsession: ${id}\ntool: claude\n---\n# Tax\n`);
  home.write("vault/_wiki/tax.md", `---\nkind: cw-wiki\nsources: [claude ${id}]\n---\n# Tax\n`);
  const copy = await home.json("migrate", id, home.mkdir("new"));
  expect(await home.json("sessions", "--cwd", "new")).toMatchObject([{ id: copy.id, note: "fresh", pages: ["tax"] }]);
});

test("cw last takes the project's newest session from anywhere in it", async () => {
  using home = new TempHome();
  home.write("shop/.git/HEAD", "ref: refs/heads/main\n");
  const cwd = home.mkdir("shop/src");
  home.session("claude", { cwd, start: Date.now() - 9e6, steps: said("older") });
  const newest = home.session("claude", { cwd: home.path("shop"), start: Date.now() - 6e6, steps: said("newest") });
  home.session("claude", { cwd: home.mkdir("other"), steps: said("elsewhere") });
  for (const tool of ["claude", "codex"]) home.fakeProgram(tool);
  await home.run(["last", "go on"], { cwd });
  expect(home.calls("claude")[0].args).toEqual(expect.arrayContaining([newest.id, "go on"]));
  await home.run(["last", "codex"], { cwd });
  expect((await home.json("sessions"))[0]).toMatchObject({ tool: "codex", thread: newest.id });
  expect((await home.run(["last"], { cwd: home.mkdir("new") })).stderr).toContain("has no session yet");
});

test("a pin leads the table and follows its thread, and a hidden thread leaves it", async () => {
  using home = new TempHome();
  const pinned = home.session("claude", { start: Date.now() - 9e8, steps: said("long-running work") });
  const { other, first, third } = await threeHops(home);
  await home.cw("pin", pinned.id);
  expect(rowsIn(await home.cw("sessions", "--limit", "2"))).toEqual(short(pinned, third));
  expect((await home.json("sessions")).at(-1)).toMatchObject({ id: pinned.id, pinned: true });
  const continued = await handOver(home, pinned, "codex");
  const newer = home.session("claude", { start: Date.now() + 9e6, steps: said("newer") });
  await home.cw(first.id, "hide");
  expect(rowsIn(await home.cw())).toEqual(short(continued, newer, other));
  expect(rowsIn(await home.cw("search", "rounded"))).toEqual(short(third));
  expect((await home.json("sessions")).filter(({ hiddenByUser }) => hiddenByUser)).toHaveLength(3);
  await home.cw("unpin", continued.id);
  await home.cw("unhide", third.id);
  expect(rowsIn(await home.cw())).toEqual(short(newer, continued, third, other));
  await home.cw("pin", other.id);
  await home.cw("forget", other.id, "-y");
  expect(home.read(".local/share/cw/marks.json")).not.toContain(other.id);
});

test("stats count a thread's turns once, each for the agent that it was typed into", async () => {
  using home = new TempHome();
  const { first, third } = await threeHops(home);
  await home.cw("migrate", third.id, home.mkdir("moved"));
  const turnsByTool = async () =>
    Object.fromEntries((await home.json("stats")).tools.map(({ tool, turns }) => [tool, turns]));
  expect(await turnsByTool()).toEqual({ claude: 2, codex: 0, qwen: 0 });
  await home.cw("forget", first.id, "-y");
  expect(await turnsByTool()).toEqual({ claude: 1, codex: 1, qwen: 0 });
});

test("two handoffs of one session are one thread, and an agent's own fork of a handoff is another", async () => {
  using home = new TempHome();
  const first = home.session("codex", "add the sales tax");
  await handOver(home, first, "claude");
  const again = await handOver(home, first, "claude");
  expect(rowsIn(await home.cw())).toEqual(short(again));
  const fork = { id: "ffffffff-ffff-4fff-8fff-ffffffffffff" };
  home.write(again.path.replace(again.id, fork.id), home.read(again.path).replaceAll(again.id, fork.id));
  expect(rowsIn(await home.cw())).toEqual(short(again, fork));
});

test("a migrated session stays hidden, and keeps the name and summary that cw has for it", async () => {
  using home = new TempHome();
  const original = home.session("claude", { cwd: home.mkdir("old"), steps: said("tax") });
  await home.cw("hide", original.id);
  const [key] = Object.keys(JSON.parse(home.read(".local/share/cw/marks.json")).marks);
  const keep = (name, value) =>
    home.write(`.local/share/cw/${name}.json`, JSON.stringify({ version: 1, [name]: { [key]: value } }));
  keep("names", "Sales tax");
  keep("summaries", { text: "The tax is rounded late.", covers: original.clock });
  const [copy] = await home.json("migrate", "old", home.mkdir("new"));
  expect(rowsIn(await home.cw())).toEqual([]);
  expect((await home.json("full")).find(({ id }) => id === copy.id)).toMatchObject({
    title: "Sales tax",
    summary: "The tax is rounded late.",
  });
  expect((await home.cw("sessions", "--all")).stdout.match(/Sales tax \[hidden]/g)).toHaveLength(2);
});

test("a handoff keeps the words that tell its source apart, and a long route shows where it began", async () => {
  using home = new TempHome();
  let session = home.session("claude", { steps: [{ user: "/pr-review 244" }, { reply: "# Retry failed uploads" }] });
  for (const tool of ["codex", "claude", "qwen"]) {
    session = await handOver(home, session, tool);
    expect(session.topic).toBe("(handoff) /pr-review 244 · Retry failed uploads");
  }
  expect((await home.cw()).stdout).toMatch(/claude → … → qwen .* \/pr-review 244 · Retry failed uploads/);
  await home.cw("rename", session.id, "Uploads");
  expect((await home.json("full"))[0].topic).toBe("Uploads");
});

test("a migrated copy needs a note of its own only once it has gone on", async () => {
  using home = new TempHome();
  home.env.CW_VAULT = home.mkdir("vault");
  const steps = ["tax", "rounding", "refunds"].flatMap(said);
  const original = home.session("claude", { cwd: home.mkdir("old"), steps });
  const copy = await home.json("migrate", original.id, home.mkdir("new"));
  utimesSync(copy.path, new Date(original.clock + 1), new Date(original.clock + 1));
  expect((await home.cw("note", "--all")).stderr).toContain("1 session to write up");
  const before = home.read(original.path);
  original.add(...said("coupons"));
  home.write(copy.path, home.read(original.path).replaceAll(original.id, copy.id));
  home.write(original.path, before);
  for (const { path } of [original, copy]) utimesSync(path, new Date(original.clock + 1), new Date(original.clock + 1));
  expect((await home.cw("note", "--all")).stderr).toContain("2 sessions to write up");
});

test("forgetting a thread's row names the sessions that still hold its words", async () => {
  using home = new TempHome();
  const { first, second, third } = await threeHops(home);
  const { stderr } = await home.cw("forget", third.id, "-y");
  expect([...stderr.matchAll(/\(cw forget (\S+) erases it/g)].map(([, id]) => id)).toEqual(ids([first, second]));
});

test("forgetting a copy's row takes its unchanged originals too, and an id names one session", async () => {
  using home = new TempHome();
  const [moved, named, wentOn] = ["tax", "refunds", "coupons"].map((user) =>
    home.session("claude", { cwd: home.mkdir("old"), steps: said(user) }),
  );
  const typed = { display: "tax", sessionId: moved.id, project: home.path("old"), timestamp: moved.clock };
  home.write(".claude/history.jsonl", `${JSON.stringify(typed)}\n`);
  const [, copyOfNamed, copyOfWentOn] = await home.json("migrate", "old", home.mkdir("new"));
  wentOn.clock = Date.now() + 1000;
  wentOn.add(...said("and gift cards"));
  const forgetRow = async (id, ...flags) => {
    const row = ids(await home.json("full")).indexOf(id) + 1;
    return home.cw("forget", `${row}`, "-y", ...flags);
  };
  const newest = await home.json(
    "migrate",
    (await home.json("full")).find(({ id }) => id === moved.id).continuedIn,
    home.mkdir("newer"),
  );
  const { stdout, stderr } = await forgetRow(newest.id, "--history");
  expect(stdout.match(/^Forgot /gm)).toHaveLength(3);
  expect(stderr).not.toContain("of the same thread");
  expect(home.read(".claude/history.jsonl")).toBe("");
  await forgetRow(copyOfWentOn.id);
  await home.cw("forget", copyOfNamed.id, "-y");
  expect(ids(await home.json("full", "--all"))).toEqual([wentOn.id, named.id]);
});

test("cw load and the MCP listing take a thread once, newest first whatever is pinned", async () => {
  using home = new TempHome();
  const older = home.session("claude", { cwd: home.mkdir("shop"), steps: said("older work") });
  const { other, third } = await threeHops(home);
  await home.cw("pin", older.id);
  expect(ids((await home.json("load", "shop")).sessions)).toEqual(ids([third, older]));
  expect(ids((await home.json("load", "shop", "--limit", "1")).sessions)).toEqual([third.id]);
  await using mcp = await connect(home);
  expect((await mcp.call("list-sessions", {})).match(/^[\da-f]{8}/gm)).toEqual(short(third, other, older));
});
