// Large stores are checked on several cores, and watched by a program that keeps running. Neither may change a result.
import { expect, test } from "bun:test";
import {
  appendFileSync,
  linkSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { TITLE_SIDECAR } from "../../src/agents/adapters/claude/read";
import { Catalog } from "../../src/catalog/catalog";
import { search } from "../../src/catalog/search";
import { watchingCatalog } from "../../src/catalog/watching";
import { SETTLED_MS } from "../../src/platform/cursor";
import { found, listed, onWindows, ranked } from "../support/catalog";
import { TempHome } from "../support/home";
import { jsonl } from "../support/jsonl";

const SESSIONS = 2600;

function jobScript(at: number) {
  return { cwd: `/work/${at % 5}`, start: Date.now() - 1e9 + at * 1e3, steps: [{ user: `job ${at}` }] };
}

function largeHome() {
  const home = new TempHome();
  const sessions = Array.from({ length: SESSIONS }, (_, at) => home.session("claude", jobScript(at)));
  return Object.assign(home, { sessions });
}

test.skipIf(onWindows)("every file of a large store is listed with its own turns, links included", async () => {
  using home = largeHome();
  const [linked, grown] = [home.sessions[7], home.sessions[2500]];
  renameSync(linked.path, home.path("elsewhere.jsonl"));
  symlinkSync(home.path("elsewhere.jsonl"), linked.path);
  home.mkdir(join(dirname(grown.path), "a-folder.jsonl"));
  expect(await home.json("sessions", "--limit", "9999")).toHaveLength(SESSIONS);
  for (const session of [linked, grown]) session.add({ user: "again" });
  const changed = (await home.json("sessions", "--limit", "9999")).filter(({ turns }) => turns === 2);
  expect(changed.map(({ id }) => id).sort()).toEqual([linked.id, grown.id].sort());
});

test("a search that begins while the files are checked still sees a new turn, and a damaged index", async () => {
  using home = largeHome();
  const idsFor = async (text: string) => (await home.json("search", text)).map(({ id }) => id);
  const [early, late] = [home.sessions[3], home.sessions[2590]];
  early.add({ user: "the plover" });
  for (let run = 0; run < 2; run++) expect(await idsFor("plovers")).toEqual([early.id]);
  late.add({ user: "the curlew" });
  expect(await idsFor("curlews")).toEqual([late.id]);
  const index = home.path(".cache/crossweave/index.db");
  home.write(index, readFileSync(index).fill(255, 4096));
  expect(await idsFor("curlews")).toEqual([late.id]);
});

test("a term that every session holds is listed newest first, and a subagent's run at its parent's time", async () => {
  using home = largeHome();
  const [oldest, newest] = [home.sessions[0], home.sessions.at(-1)];
  const run = ({ path }, time: number) =>
    home.write(
      path.replace(/\.jsonl$/, `/subagents/agent-${time}.jsonl`),
      jsonl({ type: "user", isSidechain: true, timestamp: new Date(time), message: { content: "job aside" } }),
    );
  run(oldest, Date.now() - 1e3);
  const quiet = home.session("claude", { ...jobScript(SESSIONS + 9), steps: [{ user: "delegate" }] });
  run(quiet, Date.now() - 2e9);
  expect(await found(home, "job", { limit: 2 })).toEqual([quiet.id, newest.id]);
  expect(await found(home, "job")).toEqual([quiet, ...home.sessions.toReversed()].map(({ id }) => id));
});

test.if(process.platform === "linux")("remembered folders hide no file that comes, moves or goes", async () => {
  using home = new TempHome();
  const sessions = Array.from({ length: 300 }, (_, at) => home.session("claude", jobScript(at)));
  const [removed, moved, , , backdated] = sessions;
  const paths = async () => (await home.json("sessions", "--limit", "999")).map(({ path }) => path).sort();
  const expected = new Set(sessions.map(({ path }) => path));
  utimesSync(dirname(backdated.path), 1e9, 1e9);
  await Bun.sleep(SETTLED_MS + 100);
  for (let run = 0; run < 2; run++) expect(await paths()).toEqual([...expected].sort());
  const [remembered] = readdirSync(home.path(".cache/crossweave/scans"));
  expect(remembered).toStartWith("folders-");

  rmSync(removed.path);
  const destination = moved.path.replace("work-1", "work-2");
  renameSync(moved.path, destination);
  // A copying tool puts the folder's time back.
  const added = home.session("claude", jobScript(304));
  utimesSync(dirname(added.path), 1e9, 1e9);
  for (const { path } of [removed, moved]) expected.delete(path);
  expected.add(destination).add(added.path);
  expect(await paths()).toEqual([...expected].sort());
  for (const damage of ['[["/', "{}", "[null, [1]]"]) {
    home.write(join(".cache/crossweave/scans", remembered), damage);
    expect(await paths()).toEqual([...expected].sort());
  }

  await home.cw("index");
  renameSync(home.path(".claude"), home.path("elsewhere"));
  expect(await home.cw("forget", moved.id, "--yes")).toMatchObject({ code: 0 });
  expect(readdirSync(home.path(".cache/crossweave/scans"))).toEqual([]);
});

const sourcesOf = (catalog: Catalog) =>
  Object.fromEntries(catalog.stores({ subagents: true }).flatMap(({ sources }) => [...sources]));

/** Holds a watching catalog against a new one, and gives the store that it used. */
async function watchedStore(home: TempHome, tool: string) {
  using watching = await watchingCatalog(home.host);
  using plain = new Catalog(home.host);
  expect(sourcesOf(watching)).toEqual(sourcesOf(plain));
  return watching.stores({ tools: [tool] })[0];
}

test.skipIf(onWindows)("a watching catalog sees at once what a new scan sees, whatever has changed", async () => {
  using home = largeHome();
  const [first, second, third, fourth, fifth] = home.sessions;
  linkSync(fourth.path, home.path("hard.jsonl"));
  renameSync(fifth.path, home.path("soft.jsonl"));
  symlinkSync(home.path("soft.jsonl"), fifth.path);
  const [folder, beside] = [dirname(third.path), first.path.replace(".jsonl", "")];
  symlinkSync(folder, `${folder}-again`);
  await listed(home);
  const changes = [
    () => first.add({ user: "more" }),
    () => home.session("claude", { cwd: "/work/1", steps: [{ user: "new" }] }),
    () => home.session("claude", { cwd: "/work/new", steps: [{ user: "new project" }] }),
    () => home.mkdir(beside),
    () => home.write(join(beside, TITLE_SIDECAR), "{}"),
    () => home.write(join(beside, "subagents/agent-1.jsonl"), ""),
    () => home.write(join(beside, "subagents/agent-1.jsonl"), "\n"),
    () => rmSync(second.path),
    () => appendFileSync(home.path("hard.jsonl"), "\n"),
    () => appendFileSync(home.path("soft.jsonl"), "\n"),
    () => third.add({ user: "in both folders" }),
    () => rmSync(`${folder}-again`),
    () => third.add({ user: "in one folder" }),
    () => home.cw("forget", first.id, "--yes"),
    () => {
      renameSync(home.path(".claude"), home.path("old"));
      home.write(third.path, "\n");
    },
  ];
  for (const change of changes) {
    await watchedStore(home, "claude");
    await change();
    await watchedStore(home, "claude");
  }
});

test.if(process.platform === "linux")(
  "a write in Codex's store costs no new scan and is found at once, and so is a name",
  async () => {
    using home = new TempHome();
    const [{ id }, session] = Array.from({ length: 1000 }, (_, at) => home.session("codex", jobScript(at)));
    const rename = (name: string) =>
      home.write(
        ".codex/session_index.jsonl",
        jsonl({ id, thread_name: "old" }, { id: session.id, thread_name: name }),
      );
    rename("first name");
    await ranked(home, "job");
    const store = await watchedStore(home, "codex");
    for (let round = 0; round < 30; round++) {
      session.add({ user: `heron${round}x` });
      using catalog = await watchingCatalog(home.host);
      const { hits } = await search(catalog, `heron${round}x`, { exact: true });
      expect(hits.map((hit) => hit.session.id)).toEqual([session.id]);
      expect((await watchedStore(home, "codex")) === store).toBe(true);
    }
    rename("second name");
    expect((await watchedStore(home, "codex")).sources.get(session.id).name).toBe("second name");
  },
);

test("a process that has searched before notices a copy that has gone from the archive", async () => {
  using home = new TempHome();
  const { id } = home.session("claude", "the heron");
  using catalog = new Catalog(home.host);
  await search(catalog, "heron");
  await catalog.refresh();
  catalog.db.run("UPDATE sessions SET copy_stamp = -1 WHERE id = ?", [id]);
  expect(await catalog.refresh()).toEqual({ refreshed: 1, remaining: 0 });
});
