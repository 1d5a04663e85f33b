import { describe, expect, test } from "bun:test";
import { lstatSync, readdirSync, readlinkSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { delimiter } from "node:path";
import { binary } from "../../support/binary";
import { TempHome } from "../../support/home";
import { exec, WINDOWS } from "./support";

const MANIFEST = ".config/crossweave/aliases.json";
const PYTHON_ENTRY = "#!/usr/bin/env python3\nfrom crossweave.cli import main\nmain()\n";
const UNRELATED = "#!/bin/sh\necho something else\n";
const launcher = (name: string) => `.local/bin/${name}${WINDOWS ? ".cmd" : ""}`;
const starts = async (home: TempHome, name: string) =>
  (await exec(home, [home.path(launcher(name)), "--version"])).stdout.startsWith("cw ");

describe("cw alias", () => {
  test("adds, lists and removes, in the Python crossweave's file", async () => {
    using home = new TempHome();
    await home.run(["alias", "add", "xx", "ai", "xx"], { env: { XDG_CONFIG_HOME: home.path("elsewhere") } });
    expect(JSON.parse(home.read(MANIFEST))).toEqual({ names: ["ai", "xx"] });
    expect(await starts(home, "ai")).toBe(true);
    await home.cw("alias", "remove", "xx");
    expect(home.exists(launcher("xx"))).toBe(false);
    expect(await home.json("alias list")).toEqual([{ name: "ai", path: home.path(launcher("ai")), state: "ok" }]);
    expect((await home.cw("alias", "remove", "xx")).code).toBe(1);
  });

  test("with no names, makes the recorded ones again, Python's launchers included", async () => {
    using home = new TempHome();
    home.write(MANIFEST, '\uFEFF{"names":["ai","xx"]}\r\n');
    home.write(launcher("ai"), PYTHON_ENTRY, 0o755);
    expect((await home.json("alias list")).map((alias) => alias.state)).toEqual(["python", "missing"]);
    await home.cw("alias", "add");
    expect([await starts(home, "ai"), await starts(home, "xx")]).toEqual([true, true]);
  });

  test.each(["claude", "cw", "CB", "nul", "Con.x", "../up", "a#b", ".dot", ""])(
    "refuses %j and writes nothing",
    async (name) => {
      using home = new TempHome();
      expect((await home.cw("alias", "add", "ok", name)).code).toBe(2);
      expect([home.exists(launcher("ok")), home.exists(MANIFEST)]).toEqual([false, false]);
    },
  );

  test("never overwrites or removes another program, even under a recorded name", async () => {
    using home = new TempHome();
    home.write(launcher("ai"), UNRELATED, 0o755);
    expect((await home.cw("alias", "add", "ai")).stderr).toContain("is not an alias of cw");
    home.write(MANIFEST, '{"names":["ai"]}');
    expect((await home.cw("alias", "add")).code).toBe(1);
    expect((await home.cw("alias", "remove", "ai")).stderr).toContain("another program");
    expect(home.read(launcher("ai"))).toBe(UNRELATED);
  });

  test.each(["{", '{"names":["../../x"]}', "[]"])("leaves a damaged list alone: %s", async (text) => {
    using home = new TempHome();
    home.write(MANIFEST, text);
    expect((await home.cw("alias", "add", "ai")).stderr).toContain("aliases.json");
    expect(home.read(MANIFEST)).toBe(text);
  });

  test.skipIf(WINDOWS)("a linked list stays a link", async () => {
    using home = new TempHome();
    home.mkdir(".config/crossweave");
    symlinkSync(home.write("dotfiles/aliases.json", '{"names":[]}'), home.path(MANIFEST));
    await home.cw("alias", "add", "ai");
    expect(home.read("dotfiles/aliases.json")).toContain('"ai"');
  });
});

describe("cw self-install", () => {
  test("wires the four names and no others, and can be run again", async () => {
    using home = new TempHome();
    const names = ["cb", "crossweave", "cw", "cx"];
    for (const program of [binary(), binary(), home.path(launcher("cx"))]) {
      const { code, stderr } = await exec(home, [program, "self-install"]);
      expect(stderr).not.toContain("skipped");
      expect(code).toBe(0);
    }
    const files = WINDOWS ? [...names.map((name) => `${name}.cmd`), "cw.exe"] : names;
    expect(readdirSync(home.path(".local/bin")).sort()).toEqual(files.sort());
    expect([await starts(home, "cw"), await starts(home, "cx")]).toEqual([true, true]);
  });

  test("skips an unrelated command in the folder or on PATH", async () => {
    using home = new TempHome();
    home.write(launcher("cw"), UNRELATED, 0o755);
    home.fakeProgram("cb");
    const { stdout, stderr } = await home.cw("self-install");
    expect(stderr).toMatch(/skipped the name cw.*\n.*skipped the name cb/);
    expect(stdout).toContain("Commands: cx, crossweave\n");
    expect(home.read(launcher("cw"))).toBe(UNRELATED);
    expect(await starts(home, "cx")).toBe(true);
    expect(home.calls("cb")).toEqual([]);
  });

  test.skipIf(WINDOWS)("takes over links to the Python crossweave and leaves its folder", async () => {
    using home = new TempHome();
    const entry = home.write(".local/share/crossweave/bin/cw", PYTHON_ENTRY, 0o755);
    const script = home.write("scripts/report", PYTHON_ENTRY, 0o755);
    home.mkdir(".local/bin");
    for (const name of ["cw", "ai"]) symlinkSync(entry, home.path(launcher(name)));
    symlinkSync(home.path(".local/share/crossweave/bin/cb"), home.path(launcher("cb")));
    symlinkSync(script, home.path(launcher("report")));
    await home.cw("self-install");
    expect(lstatSync(home.path(launcher("cw"))).isFile()).toBe(true);
    expect(["ai", "cb", "report"].map((name) => readlinkSync(home.path(launcher(name))))).toEqual(["cw", "cw", script]);
    expect(home.read(entry)).toBe(PYTHON_ENTRY);
  });

  test.if(WINDOWS)("takes over the Python crossweave's batch files", async () => {
    using home = new TempHome();
    const batch = '@echo off\r\n"C:\\Python\\python.exe" "D:\\src\\weave\\bin\\cw" %*\r\n';
    for (const name of ["cw", "ai"]) home.write(launcher(name), batch);
    await home.cw("self-install");
    expect([await starts(home, "cw"), await starts(home, "ai")]).toEqual([true, true]);
    expect(home.read(launcher("cb"))).toBe('@"%~dp0cw.exe" cb %*\r\n');
  });

  test.skipIf(WINDOWS)("its PATH advice works as typed, and names a copy that PATH finds first", async () => {
    using home = new TempHome();
    const CROSSWEAVE_BIN_DIR = home.path("it's my $bin");
    const pip = home.write(".test-bin/cx", PYTHON_ENTRY, 0o755);
    const { stderr } = await home.run(["self-install"], { env: { CROSSWEAVE_BIN_DIR } });
    expect(stderr).toContain(`${pip} is found on PATH instead`);
    const advice = stderr.trim().split("\n").at(-1);
    const found = await exec(home, ["sh", "-c", `${advice}; . ~/.profile; command -v cw`]);
    expect(realpathSync(found.stdout.trim())).toBe(`${CROSSWEAVE_BIN_DIR}/cw`);
    rmSync(pip);
    const PATH = [CROSSWEAVE_BIN_DIR, home.env.PATH].join(delimiter);
    expect((await home.run(["self-install"], { env: { CROSSWEAVE_BIN_DIR, PATH } })).stderr).toBe("");
  });
});
