// A store that is reached by a link and by its target is one store.
import { describe, expect, test } from "bun:test";
import { cpSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { onWindows, snapshot } from "../support/catalog";
import { TempHome } from "../support/home";

const DATA = ".local/share/cw";

/** As cw 0.1.0 did, it archives a store under each of two names, which then come to lead to one place. */
async function twins() {
  const home = new TempHome();
  const live = home.session("claude", {
    steps: [{ user: "carve xyzzy" }, { edit: home.path("a.c"), from: "1", to: "2" }],
  });
  const kept = home.session("claude", "paint the gutter");
  await home.cw("index");
  renameSync(home.path(".claude"), home.path("target"));
  home.mkdir(".claude");
  const moved = (path: string) => path.replace(".claude", "target");
  await home.run(["index"], { env: { CLAUDE_CONFIG_DIR: home.path("target") } });
  rmSync(home.path(".claude"), { recursive: true });
  symlinkSync(home.path("target"), home.path(".claude"));
  rmSync(moved(kept.path));
  return Object.assign(home, { live, kept });
}

describe.skipIf(onWindows)("a store with two names", () => {
  test("is listed and archived once, and its agent keeps the name that the user gave", async () => {
    using home = new TempHome();
    const { id } = home.session("claude", "carve it");
    symlinkSync(home.path(".claude"), home.path("link"));
    home.write(".config/crossweave/config.json", JSON.stringify({ stores: { claude: ["~/link"] } }));
    expect(await home.json("index")).toMatchObject({ refreshed: 1 });
    home.env.CLAUDE_CONFIG_DIR = home.path("link");
    expect(await home.json("index")).toMatchObject({ refreshed: 0 });
    expect(await home.json("search", "carve")).toMatchObject([{ id }]);
    home.fakeProgram("claude");
    await home.cw(id);
    expect(home.calls("claude")[0].env.CLAUDE_CONFIG_DIR).toBe(home.path("link"));
  });

  test.each([".claude", "target"])("shows twins once when it is reached as %s", async (name) => {
    using home = await twins();
    const { live, kept } = home;
    home.env.CLAUDE_CONFIG_DIR = home.path(name);
    home.write(
      `${DATA}/names.json`,
      JSON.stringify({ version: 1, names: { [`claude:~/target:${kept.id}`]: "Gutter" } }),
    );
    const summaries = { [`claude:~/target:${live.id}`]: { text: "Carved a spout.", covers: 1 } };
    home.write(`${DATA}/summaries.json`, JSON.stringify({ version: 1, summaries }));
    expect(await home.json("sessions")).toMatchObject([
      { id: kept.id, kept: true, title: "Gutter" },
      { id: live.id, kept: false, summary: "Carved a spout." },
    ]);
    for (const args of [
      ["search", "carve"],
      ["search", "spout"],
      ["trace", "a.c"],
    ])
      expect(await home.json(...args)).toMatchObject([{ id: live.id }]);
    expect(await home.json("show", kept.id)).toMatchObject({ title: "Gutter" });
    expect(await home.json("stats")).toMatchObject({ sessions: 2 });
    await home.cw("rename", kept.id, "Eaves");
    expect(await home.json("search", "paint")).toMatchObject([{ title: "Eaves" }]);
  });

  test("has twins deleted, restored and forgotten together", async () => {
    using home = await twins();
    const ids = async () =>
      (await home.json("search", "the", "--all")).concat(await home.json("search", "carve")).map(({ id }) => id);
    const before = await ids();
    await home.cw("delete", home.live.id, home.kept.id, "-y");
    expect([await home.json("full"), await ids()]).toEqual([[], []]);
    for (const { id } of [home.live, home.kept]) await home.cw("restore", id);
    expect(await ids()).toEqual(before);
    await home.cw("forget", home.live.id, "-y");
    expect(JSON.stringify(snapshot(home.path(".local")))).not.toContain("xyzzy");
    expect(await home.json("doctor")).toMatchObject({ archive: { sessions: 2 } });
  });

  test.each([["restore"], ["forget", "-y"]])(
    "lets %s take the id of a trashed session with a twin",
    async (...args) => {
      using home = new TempHome();
      const { id, path } = home.session("claude", "carve xyzzy");
      cpSync(home.path(".claude"), home.path("target"), { recursive: true });
      await home.run(["index"], { env: { CLAUDE_CONFIG_DIR: home.path("target") } });
      await home.cw("delete", id, "-y");
      rmSync(home.path(".claude"), { recursive: true });
      symlinkSync(home.path("target"), home.path(".claude"));
      rmSync(path);
      expect(await home.cw(...args, id)).toMatchObject({ code: 0 });
      expect(await home.json("restore")).toEqual([]);
    },
  );

  test("does not list its sessions again as kept once the older name has gone", async () => {
    using home = await twins();
    rmSync(home.path(".claude"));
    home.env.CLAUDE_CONFIG_DIR = home.path("target");
    expect(await home.json("sessions")).toMatchObject([{ id: home.kept.id }, { id: home.live.id, kept: false }]);
  });
});
