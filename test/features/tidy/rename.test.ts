import { expect, test } from "bun:test";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { found, onWindows } from "../../support/catalog";
import { TempHome } from "../../support/home";

test.each(["claude", "codebuddy", "kimi"] as const)(
  "%s: the name is in the store, the age is kept, and no two records are joined",
  async (tool) => {
    using home = new TempHome();
    const { id, path } = home.session(tool, "hi");
    writeFileSync(path, readFileSync(path, "utf8").trimEnd());
    const [before] = await home.json("sessions");
    const { mtimeMs } = statSync(path);
    expect(await home.cw("1", "rename", 'USB "枚举"', "fix")).toMatchObject({ code: 0, stderr: "" });
    expect(await home.json("sessions")).toEqual([{ ...before, title: 'USB "枚举" fix', topic: 'USB "枚举" fix' }]);
    expect(statSync(path).mtimeMs).toBeCloseTo(mtimeMs, -1);
    expect(home.exists(".local/share/cw/names.json")).toBe(false);
    expect(await found(home, "枚举")).toEqual([id]);
    if (tool === "claude") expect(home.read(path.replace(".jsonl", "/custom-title.json"))).toContain("枚举");
  },
);

test.skipIf(onWindows)("codex is asked through its app-server, and its refusal is passed on", async () => {
  using home = new TempHome();
  const { id } = home.session("codex", "hi");
  const server = `(async () => { for await (const line of console) {
    const { id, params } = JSON.parse(line);
    if (id === 2) require("fs").writeFileSync("named", JSON.stringify(params));
    if (id) console.log(JSON.stringify(params.name === "bad" ? { id, error: { message: "no such thread" } } : { id, result: {} }));
  } })()`;
  home.fakeProgram("codex", server);
  expect((await home.cw("rename", id, "Good")).code).toBe(0);
  expect(JSON.parse(home.read(".codex/named"))).toEqual({ threadId: id, name: "Good" });
  expect(await home.cw("rename", id, "bad")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no such thread"),
  });
});

test.each(["workbuddy", "codex"] as const)("%s with no surface to use: cw keeps the name and says so", async (tool) => {
  using home = new TempHome();
  const { id, path } = home.session(tool, "hi");
  const before = home.read(path);
  expect((await home.cw("rename", id, "VPN fault")).stderr).toContain("cw keeps the name");
  expect(await home.json("search", "vpn")).toMatchObject([{ id, title: "VPN fault" }]);
  expect(home.read(path)).toBe(before);
  expect((await home.cw("rename", id, "x".repeat(201))).code).toBe(2);
});
