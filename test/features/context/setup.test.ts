import { expect, test } from "bun:test";
import { chmodSync, lstatSync, readdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { setUp, toolsWithSetup, uninstall } from "../../../src/features/context/setup/setup";
import { binary } from "../../support/binary";
import { TempHome } from "../../support/home";

const POSIX = process.platform !== "win32";
const ALL = ["--tool", toolsWithSetup().join(",")];

/** The variable keeps setup from starting a background index, which would outlive the test. */
function cw(home: TempHome, ...args: string[]) {
  return home.run(args, { env: { CW_JUDGE_RUN: "1" } });
}

function snapshot(home: TempHome) {
  const paths = readdirSync(home.dir, { recursive: true }).filter((path) => !/^\.(local|cache)/.test(path));
  return Object.fromEntries(
    paths.map((path) => [path, statSync(home.path(path)).isFile() ? readFileSync(home.path(path), "hex") : "folder"]),
  );
}

const OTHERS_HOOK = '{ "matcher": "", "hooks": [{ "type": "command", "command": "notify-send done" }] }';

const JSON_LAYOUTS = {
  commented: `{\n  // mine\n  "hooks": {\n    "Stop": [\n      ${OTHERS_HOOK} // bell\n    ]\n  },\n  "mcpServers": { "x": { "command": "x" } } /* end */\n}\n`,
  "BOM, CRLF and tabs": '\ufeff{\r\n\t"model": "opus",\r\n\t"hooks": {\r\n\t\t"Stop": []\r\n\t}\r\n}',
  "one line": '{"a":1.0,"mcpServers":{},"hooks":{}}',
  "trailing commas": `{\n    "hooks": {\n        "Stop": [${OTHERS_HOOK},],\n    },\n}\n`,
  "only a comment inside": "{\n  // nothing yet\n}\n",
  "empty object": "{}",
};

const TOML_LAYOUTS = {
  "no final newline": '# mine\nmodel = "x" # why\n[projects."/a b"]\ntrust_level = "trusted"',
  "others' entries, CRLF":
    '[mcp_servers.x]\r\ncommand = "x"\r\n\r\n[[hooks]]\r\nevent = "Stop"\r\ncommand = "x"\r\n\r\n[z]\r\nn = 1.0\r\n',
  inline: 'mcp_servers = { x = { command = "x" } }\nhooks = [{ event = "Stop", command = "x" }]\n',
};

async function expectRoundTrip(home: TempHome, args: string[], check: () => void) {
  const before = snapshot(home);
  expect((await cw(home, "setup", "--dry-run", ...args)).stdout).toContain("add MCP server");
  expect(snapshot(home)).toEqual(before);
  expect(await cw(home, "setup", "-y", ...args)).toMatchObject({ code: 0 });
  check();
  const after = snapshot(home);
  expect((await cw(home, "setup", "-y", ...args)).stdout).toContain("nothing to add");
  expect(snapshot(home)).toEqual(after);
  expect(await cw(home, "uninstall", "-y")).toMatchObject({ code: 0 });
  expect(snapshot(home)).toEqual(before);
}

test("in an empty home, uninstall leaves no file or folder of any agent", async () => {
  using home = new TempHome();
  await expectRoundTrip(home, ALL, () => {
    expect(JSON.parse(home.read(".claude.json")).mcpServers.cw).toMatchObject({
      command: binary(),
      args: ["mcp", "--tool=claude"],
    });
    expect(home.read(".codex/skills/crossweave/SKILL.md")).toContain("name: crossweave");
    expect(home.read(".kimi-code/AGENTS.md")).toContain("project-context");
  });
  expect(home.exists(".local/share/cw/setup.json")).toBe(false);
});

test.each(Object.entries(JSON_LAYOUTS))("JSON comes back byte for byte: %s", async (_, text) => {
  using home = new TempHome();
  home.write(".qwen/settings.json", text);
  await expectRoundTrip(home, [], () => {
    const settings = Bun.JSONC.parse(home.read(".qwen/settings.json").replace("\ufeff", ""));
    expect(settings.mcpServers.cw.args).toEqual(["mcp", "--tool=qwen"]);
    expect(settings.hooks.Stop.at(-1).hooks[0].command).toEndWith(" hooks run stop qwen");
  });
});

test.each(Object.entries(TOML_LAYOUTS))("TOML and Markdown come back byte for byte: %s", async (_, text) => {
  using home = new TempHome();
  for (const file of [".codex/config.toml", ".kimi-code/config.toml", ".kimi-code/AGENTS.md"]) home.write(file, text);
  await expectRoundTrip(home, [], () => {
    expect(Bun.TOML.parse(home.read(".codex/config.toml")).mcp_servers.cw.command).toBe(binary());
    expect(Bun.TOML.parse(home.read(".kimi-code/config.toml")).hooks.at(-1).command).toEndWith("ask kimi");
  });
});

test("what the user and the agent change in between survives uninstall", async () => {
  using home = new TempHome();
  await cw(home, "setup", "-y", "--tool", "claude,codex");
  const settings = JSON.parse(home.read(".claude/settings.json"));
  settings.hooks.Stop[0].hooks.push({ type: "command", command: "say done" });
  home.write(".claude/settings.json", JSON.stringify({ model: "opus", ...settings }));
  home.write(".codex/config.toml", `${home.read(".codex/config.toml")}enabled = false\n\n# mine\n[tui]\nbell = true\n`);
  await cw(home, "uninstall", "-y");
  expect(JSON.parse(home.read(".claude/settings.json"))).toEqual({
    model: "opus",
    hooks: { Stop: [{ hooks: [{ type: "command", command: "say done" }] }] },
  });
  expect(home.read(".codex/config.toml").trim()).toBe("# mine\n[tui]\nbell = true");
});

test("an invalid file is refused untouched, and the other agents are still set up", async () => {
  using home = new TempHome();
  const faults = {
    ".claude/settings.json": '{"hooks": {',
    ".qwen/settings.json": '{"hooks": []}',
    ".codex/config.toml": "a = = 1",
  };
  for (const [file, text] of Object.entries(faults)) home.write(file, text);
  home.write(".gemini/settings.json", Buffer.from("\ufeff{}", "utf16le"));
  const { code, stderr } = await cw(home, "setup", "-y");
  expect(code).toBe(1);
  for (const cause of ["not valid JSON", "unexpected value at hooks", "not valid TOML", "not UTF-8"])
    expect(stderr).toContain(cause);
  for (const [file, text] of Object.entries(faults)) expect(home.read(file)).toBe(text);
  expect(home.exists(".codex/hooks.json")).toBe(true);
});

test("someone else's entry or skill under cw's name is left alone", async () => {
  using home = new TempHome();
  home.write(".claude.json", '{"mcpServers":{"cw":{"command":"cloudwatch"}}}');
  home.write(".claude/skills/crossweave/SKILL.md", "my own");
  const before = snapshot(home);
  expect((await cw(home, "setup", "-y")).stderr).toContain("left alone");
  await cw(home, "uninstall", "-y");
  expect(snapshot(home)).toEqual(before);
});

test.if(POSIX)("a link stays a link, and a file keeps its mode", async () => {
  using home = new TempHome();
  chmodSync(home.write("dotfiles/claude.json", "{}\n"), 0o666);
  symlinkSync(home.path("dotfiles/claude.json"), `${home.mkdir(".claude")}/settings.json`);
  await expectRoundTrip(home, [], () => {
    expect(lstatSync(home.path(".claude/settings.json")).isSymbolicLink()).toBe(true);
    expect(home.read("dotfiles/claude.json")).toContain("SessionStart");
    expect(statSync(home.path("dotfiles/claude.json")).mode & 0o777).toBe(0o666);
  });
});

test("a hook that only looks like cw's is left alone, and cw's is known however it is quoted", async () => {
  using home = new TempHome();
  const withHooks = (...commands: string[]) =>
    JSON.stringify({ hooks: { Stop: commands.map((command) => ({ hooks: [{ type: "command", command }] })) } });
  const others = ["lintel hooks run stop", "cw hooks run stop claude && say done", "make && /bin/cw hooks run stop"];
  home.write(".claude/settings.json", withHooks(...others));
  await expectRoundTrip(home, [], () =>
    expect(JSON.parse(home.read(".claude/settings.json")).hooks.Stop).toHaveLength(4),
  );

  const programs = ["cw", "'/my tools/cw'", '"C:/My Tools/cw.exe"', "& 'C:\\bin\\cw.exe'"];
  home.write(".claude/settings.json", withHooks(...others, ...programs.map((cw) => `${cw} hooks run stop claude`)));
  await cw(home, "uninstall", "-y");
  expect(home.read(".claude/settings.json")).toBe(withHooks(...others));
});

test("the user's text survives a section that was doubled or has lost its end mark", async () => {
  using home = new TempHome();
  const file = ".kimi-code/AGENTS.md";
  home.write(file, "mine\n");
  await cw(home, "setup", "-y");
  const unended = home.read(file).replace("<!-- crossweave: end -->", "also mine");
  home.write(file, `${home.read(file).repeat(2)}last\n`);
  await cw(home, "uninstall", "-y");
  expect(home.read(file)).toBe("mine\nmine\nlast\n");

  home.write(file, unended);
  await expectRoundTrip(home, [], () => expect(home.read(file)).toStartWith(unended));
});

test.if(POSIX)("a link to nothing is refused, and a link made after setup stays", async () => {
  using home = new TempHome();
  const [dangling, moved] = [`${home.mkdir(".claude")}/settings.json`, home.path(".claude.json")];
  symlinkSync(home.path("unmounted/settings.json"), dangling);
  expect((await cw(home, "setup", "-y")).stderr).toContain("link to nothing");
  renameSync(moved, home.path("dotfile"));
  symlinkSync(home.path("dotfile"), moved);
  await cw(home, "uninstall", "-y");
  expect(home.read("dotfile")).toBe("{}\n");
  for (const link of [dangling, moved]) expect(lstatSync(link).isSymbolicLink()).toBe(true);
});

test("doctor reports the state, and setup mends entries for a binary that has moved", async () => {
  using home = new TempHome();
  home.mkdir(".qwen");
  await cw(home, "setup", "-y", "--tool", "claude,codex");
  const healthy = (await cw(home, "doctor")).stdout;
  expect(healthy).toContain("Setup of claude: MCP server ok, hooks ok, skill ok");
  expect(healthy).toContain("codex: its hooks run only once you approve them");
  expect(healthy).toContain("Not set up: qwen");

  const current = home.read(".claude/settings.json");
  for (const file of [".claude.json", ".claude/settings.json", ".local/share/cw/setup.json"])
    home.write(file, home.read(file).replaceAll("dist", "gone"));
  expect((await cw(home, "doctor")).stdout).toContain("MCP server outdated, hooks outdated, skill ok; run cw setup");
  await cw(home, "setup", "-y", "--tool", "claude");
  expect(home.read(".claude/settings.json")).toBe(current);
  expect(JSON.parse(home.read(".claude.json")).mcpServers.cw.command).toBe(binary());
});

test.each([
  ["win32", "C:\\Users\\José\\cw.exe", '"C:/Users/José/cw.exe"'],
  ["win32", "C:\\Users\\O'Neil\\cw.exe", `"C:/Users/O'Neil/cw.exe"`],
  ["linux", "/opt/my tools/cw-next", "'/opt/my tools/cw-next'"],
])(
  "on %s, Claude Code gets %s with an argument list, in place of the line that 0.1.0 wrote",
  async (platform, path, typed) => {
    using home = new TempHome();
    const [host, request] = [
      { ...home.host, platform },
      { tools: ["claude"], parts: ["hooks"], binary: path },
    ];
    const [settings, ledger] = [".claude/settings.json", ".local/share/cw/setup.json"];
    const before = `{ "hooks": { "Stop": [${OTHERS_HOOK}] } }`;
    const installAs010 = async () => {
      await setUp(host, { ...request, binary: "/plain/cw" }, true);
      for (const file of [settings, ledger])
        home.write(file, home.read(file).replaceAll("/plain/cw", JSON.stringify(typed).slice(1, -1)));
    };
    home.write(settings, before);
    await installAs010();
    await uninstall(host, request, true);
    expect(home.read(settings)).toBe(before);

    await installAs010();
    expect(await setUp(host, request, true)).toMatchObject([{ state: "outdated" }]);
    expect(JSON.parse(home.read(settings)).hooks.Stop.flatMap(({ hooks }) => hooks)).toEqual([
      { type: "command", command: "notify-send done" },
      { type: "command", command: path, args: ["hooks", "run", "stop", "claude"] },
    ]);
    expect(await setUp(host, request)).toMatchObject([{ state: "current" }]);
    rmSync(home.path(ledger));
    await uninstall(host, request, true);
    expect(home.read(settings)).toBe(before);
  },
);

test("hooks install adds the hooks alone; uninstall finds another profile's, and needs no ledger", async () => {
  using home = new TempHome();
  const env = { CLAUDE_CONFIG_DIR: home.mkdir("work"), CW_JUDGE_RUN: "1" };
  expect((await home.run(["hooks", "install", "claude"], { env })).stderr).toContain("pass -y");
  await home.run(["hooks", "install", "claude", "-y"], { env });
  expect(readdirSync(home.path("work"))).toEqual(["settings.json"]);
  await cw(home, "uninstall", "-y");
  expect(readdirSync(home.path("work"))).toEqual([]);

  await cw(home, "setup", "-y", "--tool", "claude");
  rmSync(home.path(".local/share/cw/setup.json"));
  await cw(home, "uninstall", "-y");
  expect([".claude.json", ".claude/settings.json"].map((file) => home.read(file))).toEqual(["{}\n", "{}\n"]);
  expect((await cw(home, "hooks", "install", "opencode", "-y")).stderr).toContain("has no hooks");
});
