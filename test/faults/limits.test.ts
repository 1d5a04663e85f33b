// Input far beyond real use. docs/storage.md states the limits.
import { expect, test } from "bun:test";
import { appendFileSync, readFileSync, statSync, truncateSync } from "node:fs";
import { MAX_INDEX_BYTES } from "../../src/features/machines/machine-index";
import { MAX_DOCUMENT_BYTES } from "../../src/platform/files";
import { MAX_LINE_BYTES } from "../../src/platform/records";
import { stores } from "../agents/documented-stores";
import { binary } from "../support/binary";
import { onWindows } from "../support/catalog";
import { TempHome } from "../support/home";
import { canKill, logging, runUnder } from "./faults";

const nested = (depth: number, inner: string) => "[".repeat(depth) + inner + "]".repeat(depth);

test.skipIf(onWindows)("a line past the limit costs that line, in a 600 MB transcript that is never held", async () => {
  using home = new TempHome();
  const session = home.session("claude", "carve the gargoyle");
  // A hole takes no room on the disk.
  truncateSync(session.path, 600e6);
  expect(600e6).toBeGreaterThan(MAX_LINE_BYTES);
  appendFileSync(session.path, "\n");
  session.add({ user: "add a spout" });
  // A child's peak memory starts at its parent's, so a small process of its own measures it.
  const measure = `const { stdout, resourceUsage } = Bun.spawnSync(process.argv.slice(1));
    console.log(JSON.stringify([JSON.parse(stdout), resourceUsage.maxRSS]))`;
  const argv = [process.execPath, "-e", measure, binary(), "search", "spout", "--json"];
  const [hits, peakBytes] = JSON.parse(String(Bun.spawnSync(argv, { cwd: home.dir, env: home.env }).stdout));
  expect(hits).toMatchObject([{ id: session.id, turns: 2 }]);
  expect(peakBytes).toBeLessThan(500e6);
  expect(await home.json("doctor", "--tool", "claude")).toMatchObject({ stores: [{ skippedLines: 1 }] });
});

test("a line with 45 MB of image is read, and the image is not stored", async () => {
  using home = new TempHome();
  const { id } = home.session("claude", { steps: [{ user: "what is this gargoyle?", image: "iVBORw0K".repeat(6e6) }] });
  expect(await home.json("search", "gargoyle")).toMatchObject([{ id }]);
  expect(await home.json("search", "iVBORw0KiVBORw0K")).toEqual([]);
});

test.skipIf(onWindows)("a document past the limit is refused unread", async () => {
  using home = new TempHome();
  truncateSync(stores.find(({ tool }) => tool === "amp").write(home, home.dir), MAX_DOCUMENT_BYTES + 1);
  expect(await home.cw()).toMatchObject({ code: 0, stderr: expect.stringContaining("over the limit of 1 GB") });
});

test("500 levels of nesting are read, and a million cost that record", async () => {
  using home = new TempHome();
  const session = home.session("claude", "carve the gargoyle");
  const prompt = (depth: number, text: string) =>
    `{"type":"user","uuid":"u${depth}","message":{"content":[{"type":"tool_result","content":${nested(depth, text)}}]}}`;
  appendFileSync(session.path, `${prompt(500, '"chisel"')}\n${prompt(1e6, '"mallet"')}\n`);
  const messages = [`{"role":"user","content":"paint the gargoyle"}`];
  messages.push(`{"role":"assistant","content":[{"type":"tool_use","input":{"a":${nested(1e6, "1")}}}]}`);
  home.write(".local/share/amp/threads/T-1.json", `{"messages":[${messages}]}`);
  expect(await home.json("search", "gargoyle")).toHaveLength(2);
  expect(await home.json("search", "chisel")).toMatchObject([{ id: session.id }]);
  expect(await home.json("doctor", "--tool", "claude")).toMatchObject({ stores: [{ skippedLines: 1 }] });

  home.write(".config/crossweave/config.json", `{"homes":${nested(1e6, "1")}}`);
  expect(await home.cw()).toMatchObject({ code: 1, stderr: expect.stringMatching(/^cw: .*config\.json.*\n$/) });
});

test.skipIf(onWindows)("a machine that never stops answering is cut off", async () => {
  using home = new TempHome();
  home.write(".test-bin/ssh", '#!/bin/sh\ncase "$*" in *machines*) exec yes;; esac\n', 0o755);
  const { stderr } = await home.run(["machines", "chatty"], { env: { CROSSWEAVE_SSH_TIMEOUT: "50" } });
  expect(stderr).toContain(`chatty sent more than the limit of ${MAX_INDEX_BYTES / 1e6} MB`);
});

test.if(canKill)("after an append, a search reads little more than the new bytes", async () => {
  using home = new TempHome();
  const session = home.session("claude", { steps: [{ user: "carve it", image: "iVBORw0K".repeat(2e6) }] });
  await home.cw("index");
  session.add({ user: "add a spout" });
  const wrapper = [...logging("read,pread64", home.path("calls")), "-f", "-P", session.path];
  expect((await runUnder(home, wrapper, ["search", "spout"])).code).toBe(0);
  const sizes = readFileSync(home.path("calls"), "latin1").match(/\d+$/gm).map(Number);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(statSync(session.path).size / 10);
});
