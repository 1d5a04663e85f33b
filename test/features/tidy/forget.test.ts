import { describe, expect, test } from "bun:test";
import { cpSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { messagesOf } from "../../../src/catalog/archive";
import { Catalog } from "../../../src/catalog/catalog";
import { listSessions } from "../../../src/catalog/sessions";
import { snapshot } from "../../support/catalog";
import { TempHome } from "../../support/home";
import { jsonl } from "../../support/jsonl";
import { connect } from "../../ui/mcp/support";
import { api, serve } from "../../ui/web/support";
import { JudgeHome, NOTE } from "../knowledge/judge/support";

const [LIST, ARCHIVE] = [".local/share/cw/forgotten.json", ".local/share/cw/archive.db"];

const ownFiles = (home: TempHome) => JSON.stringify([snapshot(home.path(".cache")), snapshot(home.path(".local"))]);

/** Codex names a run's parent only inside its transcript. */
function codexRun(home: TempHome, parent: { id: string }, prompt: string) {
  const run = home.session("codex", prompt);
  const [meta, ...rest] = Bun.JSONL.parse(home.read(run.path));
  meta.payload.source = { subagent: { thread_spawn: { parent_thread_id: parent.id } } };
  writeFileSync(run.path, jsonl(meta, ...rest));
  return run;
}

/** A home in which cw has made all that it can of a private session and of an ordinary one. */
async function busyHome() {
  const home = new JudgeHome();
  home.env.CW_BACKGROUND = "off";
  const cwd = home.repository("app");
  const [secret, other] = [home.longSession("the xyzzy matter", { cwd }), home.longSession("plain work", { cwd })];
  secret.add({ edit: home.path("app/a.c"), from: "1", to: "xyzzy" });
  home.judge(NOTE.replace("lock.ts", "xyzzy.ts"));
  await home.note(secret);
  home.judge("cases: The xyzzy matter is settled");
  await home.cw("memory", "extract", "--session", secret.id);
  await home.cw("summarize", secret.id);
  await home.cw("index");
  rmSync(home.path("claude.prompts"));
  home.judge("NONE");
  return Object.assign(home, { cwd, secret, other });
}

const READERS = [
  ["full", "--all", "--json"],
  ["search", "matter", "--all", "--json"],
  ["trace", "a.c", "--json"],
  ["load"],
  ["context"],
  ["hooks", "run", "start"],
  ["memory", "search", "--all"],
  ["machines"],
];

describe.each([
  ["cw forget", (home) => home.cw("forget", home.secret.id, "-y")],
  [
    "a cw forget that was killed once it had written its list",
    (home) => home.write(LIST, JSON.stringify({ version: 1, keys: [`claude:~/.claude:${home.secret.id}`] })),
  ],
])("after %s", (_, forget) => {
  test("no command gives the session, its note or its memories, to the user or to a judge", async () => {
    using home = await busyHome();
    const outputs = async () => {
      const said: string[] = [];
      for (const args of READERS) said.push((await home.run(args, { cwd: home.cwd })).stdout);
      return said;
    };
    expect((await outputs()).filter((text) => !text.includes("xyzzy"))).toEqual([]);
    await forget(home);
    expect((await outputs()).filter((text) => text.includes("xyzzy"))).toEqual([]);
    expect(await home.json("stats")).toMatchObject({ sessions: 1 });
    await home.cw("export", "--out", "out");
    expect(home.read("out/qa.jsonl")).not.toContain("xyzzy");
    await home.cw("search", "--semantic", "matter");
    await home.cw("wiki", "--discover", "-y");
    await home.cw("memory", "extract", "--all", "-y");
    expect(home.prompts().join()).toContain("plain work");
    expect(home.prompts().join()).not.toContain("xyzzy");
  });

  test("a page and an MCP server that were already running no longer have it", async () => {
    using home = await busyHome();
    const address = { tool: "claude", id: home.secret.id };
    {
      await using web = await serve(home);
      await using mcp = await connect(home, home.cwd);
      const answers = async () => [
        await (await api(web, "chunk", address)).text(),
        await (await api(web, "session", address)).text(),
        await (await api(web, "sessions")).text(),
        await (await api(web, "sessions", { q: "matter" })).text(),
        await mcp.call("list-sessions"),
        await mcp.call("read-session", address),
        await mcp.call("search-sessions", { query: "matter" }),
        await mcp.call("project-context"),
        await mcp.call("memory-recall"),
      ];
      expect((await answers()).filter((text) => !text.includes("xyzzy"))).toEqual([]);
      await forget(home);
      expect((await answers()).filter((text) => /xyzzy/.test(text))).toEqual([]);
      expect(await mcp.call("read-session", address)).toBe("ERROR the user has withdrawn that session from cw");
    }
  });
});

test("a catalog that was open meanwhile neither reads the session nor archives it again", async () => {
  using home = new TempHome();
  const { id } = home.session("claude", "xyzzy");
  using catalog = new Catalog(home.host);
  const [session] = await listSessions(catalog);
  await home.cw("forget", id, "-y");
  await catalog.refresh();
  await expect(messagesOf(catalog, session)).rejects.toThrow("you had cw forget");
  expect(await listSessions(catalog)).toEqual([]);
  expect(ownFiles(home)).not.toContain("xyzzy");
});

test.each([["full", "--all"], ["index"]])(
  "runs that start later are forgotten too, when cw %s meets them",
  async (...args) => {
    using home = new TempHome();
    const [claude, codex] = [home.session("claude", "xyzzy"), home.session("codex", "xyzzy")];
    for (const { id } of [claude, codex]) await home.cw("forget", id, "-y");
    cpSync(claude.path, claude.path.replace(/\.jsonl$/, "/subagents/agent-a1.jsonl"));
    const inner = codexRun(home, codexRun(home, codex, "xyzzy run"), "xyzzy inner run");
    expect(await home.cw(...args)).toMatchObject({ code: 0, stdout: expect.not.stringContaining("xyzzy") });
    expect(await home.json("search", "xyzzy", "--all")).toEqual([]);
    expect((await home.cw("show", inner.id)).stderr).toContain("you had cw forget");
    expect(ownFiles(home)).not.toContain("xyzzy");
    expect(await home.json("doctor")).toMatchObject({ ok: true });
  },
);

test("naming it says why it is not there, and only delete, restore and forget still take it", async () => {
  using home = new TempHome();
  const { id, path } = home.session("claude", "xyzzy");
  await home.cw();
  await home.cw("forget", id, "-y");
  const why = { code: 1, stderr: expect.stringContaining(`you had cw forget claude session ${id}`) };
  for (const args of [["show", "1"], ["show", path], [id.slice(0, 8)], [id, "codex"], ["load", "--session", id]])
    expect(await home.cw(...args)).toMatchObject(why);
  await home.cw("delete", id, "-y");
  expect(home.exists(path)).toBe(false);
  await home.cw("restore", id);
  expect([home.exists(path), await home.json("sessions")]).toEqual([true, []]);
  await home.cw("delete", id, "-y");
  await home.cw("forget", id, "-y");
  expect(JSON.stringify(snapshot(home.dir))).not.toContain("xyzzy");
});

test("a random id is forgotten in every store, and a counted one only in its own", async () => {
  using home = new TempHome();
  const [random, counted] = [
    home.session("claude", "xyzzy"),
    home.session("claude", { id: "s1", steps: [{ user: "hi" }] }),
  ];
  for (const { id } of [random, counted]) await home.cw("forget", id, "-y");
  renameSync(home.path(".claude"), home.path("moved"));
  home.env.CLAUDE_CONFIG_DIR = home.path("moved");
  expect(await home.json("sessions")).toMatchObject([{ id: "s1" }]);
});

test("the list outlasts a damaged archive, and one that was moved away", async () => {
  using home = new TempHome();
  const [secret, other] = [home.session("claude", "xyzzy"), home.session("claude", "plain work")];
  await home.cw("index");
  home.write(ARCHIVE, "not a database ".repeat(1000));
  expect((await home.cw("forget", secret.id, "-y")).stderr).toContain("is damaged");
  expect(await home.json("sessions")).toMatchObject([{ id: other.id }]);
  rmSync(home.path(ARCHIVE));
  expect(await home.json("search", "done")).toMatchObject([{ id: other.id }]);
});

test.each([
  ["the list is damaged", (home) => home.write(LIST, "{"), /forgotten\.json is damaged; correct it/],
  ["the list is from a newer cw", (home) => home.write(LIST, '{"version":2}'), /newer cw; run cw update/],
  [
    "an archive that may hold it is damaged",
    (home) => {
      rmSync(home.path(LIST));
      home.write(ARCHIVE, "not a database ".repeat(1000));
    },
    /may hold the list of forgotten sessions; put back a backup/,
  ],
  [
    "that archive has been moved away",
    async (home) => {
      rmSync(home.path(LIST));
      home.write(ARCHIVE, "not a database ".repeat(1000));
      await home.cw();
      rmSync(home.path(ARCHIVE));
    },
    /which has been moved away; run cw index --salvage FILE/,
  ],
])("when %s, nothing goes to a model or a machine, and the user can still list", async (_, spoil, message) => {
  using home = await busyHome();
  await spoil(home);
  const { id } = home.secret;
  const senders = [
    ["load"],
    ["context"],
    ["machines"],
    ["export"],
    ["summarize", id],
    [id, "codex"],
    ["search", "matter"],
  ];
  for (const args of senders) {
    const refused = { code: 1, stdout: "", stderr: expect.stringMatching(message) };
    expect(await home.run(args, { cwd: home.cwd }), args[0]).toMatchObject(refused);
  }
  expect(await home.run(["hooks", "run", "start"], { cwd: home.cwd })).toMatchObject({ code: 0, stdout: "" });
  {
    await using mcp = await connect(home, home.cwd);
    for (const tool of ["list-sessions", "project-context", "memory-recall"])
      expect(await mcp.call(tool)).toMatch(message);
  }
  expect(home.prompts()).toEqual([]);
  const warned = { code: 0, stdout: expect.stringContaining("plain work"), stderr: expect.stringMatching(message) };
  for (const args of [[], ["show", home.other.id]]) expect(await home.cw(...args)).toMatchObject(warned);
  expect(await home.cw("doctor")).toMatchObject({ code: 1, stdout: expect.stringMatching(message) });
});
