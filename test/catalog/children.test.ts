import { expect, test } from "bun:test";
import { cpSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { TempHome } from "../support/home";
import { jsonl } from "../support/jsonl";

test("children are found by their place or in their records, and stay once archived", async () => {
  using home = new TempHome();
  const claude = home.session("claude", "plan the release");
  const run = claude.path.replace(/\.jsonl$/, "/subagents/agent-a1.jsonl");
  cpSync(claude.path, run);
  const codex = home.session("codex", "plan the launch");
  const helper = home.session("codex", "check the links");
  const [meta, ...rest] = Bun.JSONL.parse(readFileSync(helper.path, "utf8"));
  meta.payload.source = { subagent: { thread_spawn: { parent_thread_id: codex.id } } };
  writeFileSync(helper.path, jsonl(meta, ...rest));
  utimesSync(helper.path, new Date(helper.clock), new Date(helper.clock));
  const alone = home.session("claude", "no helpers");

  const expected = [
    { id: alone.id, children: [] },
    { id: codex.id, children: [helper.id] },
    { id: claude.id, children: ["agent-a1"] },
  ];
  expect(await home.json("sessions")).toMatchObject(expected);
  expect(await home.json("show", "2")).toMatchObject(expected[1]);
  expect(await home.json("search", "--exact", "plan the launch")).toMatchObject([expected[1]]);
  for (const path of [run, helper.path]) rmSync(path);
  expect(await home.json("sessions")).toMatchObject(expected);
});
