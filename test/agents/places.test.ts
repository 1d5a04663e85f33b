// These tests are about where stores are, and about folders that are hard to walk.
import { expect, test } from "bun:test";
import { mkdirSync, renameSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { TempHome } from "../support/home";
import { jsonl } from "../support/jsonl";
import { stores } from "./documented-stores";
import { text, writeJson, writeTables } from "./documented-support";

const ids = (rows) => rows.map(({ id }) => id).sort();

/** Writes an agent's usual store, and moves one of its folders. */
function moved(home, tool, from, to, form = undefined) {
  stores.find((store) => store.tool === tool && store.form === form).write(home, home.mkdir("app"));
  home.mkdir(dirname(to));
  renameSync(home.path(from), home.path(to));
}

test("Antigravity's IDE has a store of its own, which the CLI cannot resume from", async () => {
  using home = new TempHome();
  moved(home, "antigravity", ".gemini/antigravity-cli", ".gemini/antigravity-ide");
  expect(ids(await home.json("search", "zebra"))).toEqual(["T-1"]);
  expect((await home.cw("resume", "T-1")).stderr).toContain("only the Antigravity IDE");
});

test.if(process.platform === "linux")("Kiro's database on Windows is in the local application data", async () => {
  using home = new TempHome();
  moved(home, "kiro", ".local/share/kiro-cli", "profile/AppData/Local/kiro-cli", "database");
  expect(ids(await home.json("sessions", "--home", "profile"))).toEqual(["T-1"]);
});

test("FACTORY_HOME_OVERRIDE stands for Droid's home, and is set to resume from another one", async () => {
  using home = new TempHome();
  moved(home, "droid", ".factory", "work/.factory");
  home.env.FACTORY_HOME_OVERRIDE = home.path("work");
  expect(ids(await home.json("sessions"))).toEqual(["T-1"]);
  home.env.FACTORY_HOME_OVERRIDE = undefined;
  home.fakeProgram("droid");
  await home.cw("resume", "T-1", "--home", "work");
  expect(home.calls("droid")).toMatchObject([{ env: { FACTORY_HOME_OVERRIDE: home.path("work") } }]);
});

function cursorTranscript(home, folder, id) {
  const slug = home.mkdir("app").replace(/[^a-z\d]+/gi, "-");
  const path = join(folder, "projects", slug.replace(/^-/, ""), "agent-transcripts", id, `${id}.jsonl`);
  return home.write(path, jsonl({ role: "user", message: { content: [text("add retry")] } }));
}

function cursorChat(home, folder, id) {
  const value = Buffer.from(JSON.stringify({ agentId: id, latestRootBlobId: "root" })).toHex();
  const message = "ab".repeat(32);
  writeTables(home, join(folder, "chats", Bun.MD5.hash(home.mkdir("app"), "hex"), id, "store.db"), {
    meta: [{ key: "0", value }],
    blobs: [
      { id: "root", data: Buffer.from(`0a20${message}`, "hex") },
      { id: message, data: Buffer.from(JSON.stringify({ role: "user", content: "add retry" })) },
    ],
  });
}

test.each([
  [{ XDG_CONFIG_HOME: "xdg" }, "xdg/cursor", ".cursor"],
  [{ CURSOR_CONFIG_DIR: "config" }, "config", ".cursor"],
  [{ CURSOR_DATA_DIR: "data" }, ".cursor", "data"],
])("with %j, Cursor's chats and transcripts are apart, and each session is listed once", async (env, config, data) => {
  using home = new TempHome();
  for (const [name, folder] of Object.entries(env)) home.env[name] = home.path(folder);
  cursorChat(home, config, "chat");
  for (const id of ["chat", "transcript"]) cursorTranscript(home, data, id);
  const rows = await home.json("sessions");
  expect([ids(rows), rows.map(({ cwd }) => cwd)]).toEqual([["chat", "transcript"], Array(2).fill(home.path("app"))]);
  home.fakeProgram("cursor-agent");
  await home.cw("resume", "chat");
  expect(home.calls("cursor-agent").map(({ env }) => env.CURSOR_CONFIG_DIR)).toEqual([home.env.CURSOR_CONFIG_DIR]);
});

test("a Cursor chat that the CLI would not find is resumed with its folder named", async () => {
  using home = new TempHome();
  home.env.XDG_CONFIG_HOME = home.path("xdg");
  cursorChat(home, ".cursor", "chat");
  home.fakeProgram("cursor-agent");
  await home.cw("resume", "chat");
  expect(home.calls("cursor-agent")).toMatchObject([{ env: { CURSOR_CONFIG_DIR: home.path(".cursor") } }]);
});

test("a folder that cw knows of and the config also names is listed once", async () => {
  using home = new TempHome();
  cursorChat(home, ".config/cursor", "chat");
  writeJson(home, ".config/crossweave/config.json", { stores: { cursor: ["~/.config/cursor"] } });
  expect(ids(await home.json("sessions"))).toEqual(["chat"]);
});

test.if(process.platform === "linux")("a folder whose name is not UTF-8 is reported, once", async () => {
  using home = new TempHome();
  const { id } = home.session("claude", "fix the lock");
  home.mkdir(".claude/projects/valid-\ufffd");
  mkdirSync(Buffer.concat([Buffer.from(home.path(".claude/projects/caf")), Buffer.of(0xe9)]));
  const { stdout, stderr } = await home.cw("sessions", "--json");
  expect(ids(JSON.parse(stdout))).toEqual([id]);
  expect(stderr.trim().split("\n")).toEqual([expect.stringMatching(/projects\/caf.*not UTF-8; rename it/)]);
  expect((await home.cw("doctor")).code).toBe(1);
});

test.skipIf(process.platform === "win32")(
  "links that lead in a circle are passed over, and others followed",
  async () => {
    using home = new TempHome();
    const { path } = home.session("claude", "fix the lock");
    const runs = home.mkdir(path.replace(/\.jsonl$/, "/subagents"));
    const outside = home.mkdir("outside");
    renameSync(home.session("claude", "find the okapi").path, join(outside, "agent-1.jsonl"));
    symlinkSync(outside, join(runs, "out"));
    symlinkSync(runs, join(outside, "back"));
    const transcripts = dirname(cursorTranscript(home, ".cursor", "transcript"));
    for (const folder of [runs, transcripts, outside, home.mkdir(join(runs, "../tool-results"))])
      for (const [name, target] of Object.entries({ a: ".", subagents: ".", up: "..", top: "/", self: "self" }))
        symlinkSync(target, join(folder, name));
    const { stdout, stderr } = await home.cw("sessions", "--all", "--json");
    expect([JSON.parse(stdout).length, stderr]).toEqual([3, ""]);
    expect(await home.json("search", "okapi")).toHaveLength(1);
  },
);
