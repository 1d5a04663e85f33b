// Reading needs no disk to write to.
import { describe, expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { snapshot } from "../support/catalog";
import { TempHome } from "../support/home";
import { ZcodeStore } from "../support/zcode";
import { canMount, fullDisk, readOnlyDisk, runUnder, unwritableFiles } from "./faults";

const ids = ({ stdout }) => JSON.parse(stdout).map(({ id }) => id);

describe.if(canMount).each([
  ["a read-only disk", () => readOnlyDisk],
  ["a home without write permission", () => unwritableFiles],
  ["a full disk", (scratch: TempHome) => fullDisk(0, scratch.dir)],
])("on %s", (_, fault) => {
  test("sessions are listed, searched, shown and resumed, kept and new ones too", async () => {
    using home = new TempHome();
    using scratch = new TempHome();
    const cw = (...args: string[]) => runUnder(home, fault(scratch), args);
    const kept = home.session("claude", "gargoyle drainage");
    const grown = home.session("claude", "carve it");
    await home.cw("index");
    await home.cw();
    rmSync(kept.path);
    grown.add({ user: "a gargoyle" });
    const added = home.session("codex", "gargoyle paint");
    home.write(".test-bin/codex", '#!/bin/sh\necho "$@"\n', 0o755);
    const before = snapshot(home.path(".claude"));

    const all = [added.id, grown.id, kept.id];
    expect(ids(await cw("--json"))).toEqual(all);
    const search = await cw("search", "gargoyle", "--exact", "--json");
    expect(ids(search)).toEqual(all);
    expect(search.stderr).toMatch(/^cw: nothing new can be archived: .*\n$/);
    expect((await cw("show", kept.id)).stdout).toContain("gargoyle drainage");
    expect((await cw("show", grown.id)).stdout).toContain("a gargoyle");
    expect(await cw("resume", added.id)).toMatchObject({ code: 0, stdout: `resume ${added.id}\n` });
    // The listing from before is still there, and its first row is another session.
    expect(await cw("show", "1")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/give (an|the session's) id/),
    });
    expect(await cw("index")).toMatchObject({ code: 1, stderr: expect.stringMatching(/read-only|permissions|space/) });
    expect((await cw("delete", grown.id, "-y")).code).toBe(1);
    expect((await cw("doctor")).code).toBe(0);
    expect(snapshot(home.path(".claude"))).toEqual(before);
    expect(await home.json("index")).toMatchObject({ sessions: 3, refreshed: 2 });
  });

  test("a first run finds what is in a closed SQLite store", async () => {
    using home = new TempHome();
    using scratch = new TempHome();
    {
      using store = new ZcodeStore(home);
      store.session("sess_closed", {}, "carve the gargoyle");
    }
    for (const args of [[], ["search", "gargoyle"]])
      expect(ids(await runUnder(home, fault(scratch), [...args, "--json"]))).toEqual(["sess_closed"]);
  });
});
