import { describe, expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { freePort, hasSshd, startSilentHost } from "../../../scripts/loopback-sshd";
import { repositoryName } from "../../../src/features/machines/directories";
import { cwCommand, shellFromProbe } from "../../../src/features/machines/remote-command";
import { TerminalRun } from "../../support/terminal";
import { exec, scriptRelease, serve } from "../upkeep/support";
import { entry, Fleet, pythonIndex, SECRET } from "./support";

const AWKWARD = `it's "$HOME" \`id\` a\\b\\\\ & 握手! --now`;
const lines = (text) => text.trim().split("\n");

function scriptCw(home, script) {
  home.write(".local/bin/cw", `#!/bin/sh\n${script}\n`, 0o755);
}

async function checkout(home, path, url) {
  const cwd = home.mkdir(path);
  await exec(home, ["git", "init", "-q"], { cwd });
  await exec(home, ["git", "remote", "add", "origin", url], { cwd });
  return cwd;
}

describe.skipIf(!hasSshd)("over ssh", () => {
  test("a target is listed, remembered, pulled once under two aliases, and forgotten", async () => {
    using fleet = new Fleet();
    const { here } = fleet;
    const laptop = await fleet.add("laptop", { cw: false });
    scriptCw(laptop, `echo "$@" >> calls; echo '${pythonIndex("laptop", [entry("bbbb2222", "on the laptop")])}'`);
    fleet.client.addHost(
      "tunnel",
      laptop.port,
      `RemoteForward ${laptop.port} 127.0.0.1:${laptop.port}`,
      "ExitOnForwardFailure yes",
    );
    expect(await here.json("sessions", "--machines", "laptop")).toMatchObject([
      { title: "on the laptop", machine: "laptop" },
    ]);
    expect((await here.json("machines", "tunnel")).machines).toMatchObject([{ ssh: "tunnel", version: "0.4.0" }]);
    laptop.write("calls", "");
    await here.cw();
    await here.cw("machines");
    expect(laptop.read("calls")).toBe("");
    using overview = new TerminalRun(here, ["machines"]);
    expect(await overview.waitFor(/ssh tunnel/)).toMatch(/desk .* this machine\nlaptop +0\.4\.0 +1 +1m ago +just now/);
    expect(laptop.read("calls")).toBe("machines\n");

    await here.cw("machines", "--forget", "laptop", "tunnel");
    expect((await here.cw("sessions", "--machines")).stderr).toContain("no other machine is known");
  });

  test("each kind of failing host costs one line that says which, and is not remembered", async () => {
    using fleet = new Fleet();
    (await fleet.add("good")).session("codex", "add retries");
    await fleet.add("bare", { cw: false });
    await fleet.add("locked", { settings: ["PubkeyAuthentication no", "PasswordAuthentication yes"] });
    scriptCw(await fleet.add("old", { cw: false }), "echo \"cw: unknown tool 'machines'\" >&2; exit 2");
    scriptCw(await fleet.add("flood", { cw: false }), "exec yes");
    scriptCw(await fleet.add("garbled", { cw: false }), "echo '{\"schema\":'");
    const targets = ["bare", "locked", "old", "flood", "garbled", "off", "good"];
    const { stdout, stderr, code } = await fleet.here.cw("sessions", "--json", "--machines", ...targets);
    expect([code, JSON.parse(stdout)]).toMatchObject([0, [{ title: "add retries", machine: "good", turns: 1 }]]);
    expect(lines(stderr)).toEqual(
      [
        "bare has no cw",
        "locked wants a password",
        "old has a cw that is too old",
        "flood sent more than",
        "garbled gave an answer",
        "off is down",
      ].map((text) => expect.stringContaining(text)),
    );
    expect((await fleet.here.cw("sessions", "--machines")).stderr).toBe("");
  });

  test("twenty targets are pulled at once, and the one that hangs is given up", async () => {
    using fleet = new Fleet();
    using silent = startSilentHost();
    const far = await fleet.add("far", { cw: false });
    // No pull is answered until all nineteen have begun, so pulls that took turns would all time out.
    const index = pythonIndex("far$$", [entry("id$$", "work")], { machine_id: undefined }).replaceAll('"', '\\"');
    far.mkdir("begun");
    scriptCw(
      far,
      `touch begun/$$; until [ $(ls begun | wc -l) -ge 19 ] || [ ! -d begun ]; do sleep 0.2; done; echo "${index}"`,
    );
    const aliases = Array.from({ length: 19 }, (_, at) => `far${at}`);
    for (const alias of aliases) fleet.client.addHost(alias, far.port);
    fleet.client.addHost("stuck", silent.port);
    const { stdout, stderr } = await fleet.here.cw("sessions", "--json", "--machines", "stuck", ...aliases);
    expect(JSON.parse(stdout)).toHaveLength(19);
    expect(lines(stderr)).toEqual([expect.stringContaining("stuck is too slow")]);
  });

  test("a cw that never answers is given up at the timeout", async () => {
    using fleet = new Fleet();
    scriptCw(await fleet.add("slow", { cw: false }), 'while [ -d "$HOME" ]; do sleep 0.2; done');
    const run = await fleet.here.run(["sessions", "--machines", "slow"], { env: { CROSSWEAVE_SSH_TIMEOUT: "1" } });
    expect(run).toMatchObject({ code: 0, stderr: expect.stringContaining("slow is too slow: no answer in 1 s") });
  });

  test.each(["sh", "bash", "zsh", "fish"].flatMap((name) => Bun.which(name) ?? []))(
    "under %s, with a banner and PATH set at startup, a row resumes there with its words intact",
    async (shell) => {
      using fleet = new Fleet();
      const laptop = await fleet.add("laptop", { shell });
      await exec(laptop, ["mv", ".local/bin/cw", laptop.bin]);
      const startup = `echo 'Welcome {"a":1}'; export PATH="${laptop.bin}:$PATH"\n`;
      for (const file of [".bashrc", ".zshrc", ".config/fish/config.fish"]) laptop.write(file, startup);
      if (!shell.endsWith("/sh")) laptop.write(".profile", "");
      laptop.fakeProgram("claude", "process.exit(7)");
      const session = laptop.session("claude", { cwd: laptop.mkdir("app"), steps: [{ user: "fix the lock" }] });
      expect(await fleet.here.json("sessions", "--machines", "laptop")).toMatchObject([{ id: session.id }]);
      using terminal = new TerminalRun(fleet.here, ["1", "--", AWKWARD]);
      expect(await terminal.child.exited).toBe(7);
      const [call] = laptop.calls("claude");
      expect([call.cwd, call.args]).toEqual([session.cwd, expect.arrayContaining(["--resume", session.id, AWKWARD])]);
      expect(call.env.SSH_TTY).toBeString();
    },
  );

  test("a row from the sync directory resumes through its machine's name", async () => {
    using fleet = new Fleet();
    const laptop = await fleet.add("laptop", { cw: false });
    scriptCw(laptop, 'echo "$@" > calls');
    fleet.here.write(".config/crossweave/machines/laptop.json", pythonIndex("laptop", [entry("bbbb2222", "work")]));
    await fleet.here.cw("sessions", "--machines");
    expect((await fleet.here.cw("resume", "bbbb2222", "go", "on")).code).toBe(0);
    expect(laptop.read("calls")).toBe("resume claude bbbb2222 go on\n");
  });

  test("search merges the machines' rankings, and show reads a remote hit, masked", async () => {
    using fleet = new Fleet();
    const { here } = fleet;
    const laptop = await fleet.add("laptop");
    laptop.session("codex", { steps: [{ user: "old deadlock found" }, { reply: `The key is ${SECRET}` }] });
    here.session("claude", "local deadlock found");
    laptop.session("claude", "new deadlock found");
    laptop.session("claude", "found a deadlock");
    const forgotten = laptop.session("claude", "private deadlock found");
    await laptop.cw("forget", forgotten.id, "-y");
    await here.cw("machines", "laptop");
    const hits = await here.json("search", "--machines", "deadlock found");
    const rows = hits.map(({ title, machine, match }) => [title, machine, match]);
    // Each machine weighs words by its own sessions, so either's copy of the phrase may lead.
    expect(rows.slice(0, 3)).toContainEqual(["local deadlock found", undefined, "exact"]);
    expect(rows.filter(([, machine]) => machine)).toEqual([
      ["new deadlock found", "laptop", "exact"],
      ["old deadlock found", "laptop", "exact"],
      ["found a deadlock", "laptop", "words"],
    ]);
    expect(hits).toEqual(hits.toSorted((a, b) => b.score - a.score));
    const old = String(rows.findIndex(([title]) => title.startsWith("old")) + 1);
    const { stdout } = await here.cw("show", old);
    expect(stdout).toContain("The key is [redacted]");
    expect(stdout).toContain("(on laptop)");
    expect((await here.cw("show", old, "--no-redact")).stderr).toContain("laptop");
    expect((await here.cw("search", "--machines", "--", AWKWARD)).stderr).toBe("No session matches.\n");
    const request = JSON.stringify({ version: 1, ask: "session", tool: "claude", id: forgotten.id });
    expect((await laptop.run(["peer"], { input: request })).stdout).not.toContain("private");
  });

  test("search --hidden lists another machine's subagent runs, marked", async () => {
    using fleet = new Fleet();
    const laptop = await fleet.add("laptop");
    const parent = laptop.session("claude", "fix the lock");
    const run = laptop.session("claude", "hunt for the deadlock");
    laptop.write(parent.path.replace(/\.jsonl$/, "/subagents/agent-a1.jsonl"), laptop.read(run.path));
    rmSync(run.path);
    await fleet.here.cw("machines", "laptop");
    const search = (...flags) => fleet.here.json("search", "--machines", "deadlock", ...flags);
    expect(await search()).toMatchObject([{ id: parent.id, hidden: null }]);
    expect(await search("--hidden")).toMatchObject([{ machine: "laptop", hidden: "subagent" }]);
  });

  test("pull finds the checkout by its git remote, and the session resumes here", async () => {
    using fleet = new Fleet();
    const { here } = fleet;
    const laptop = await fleet.add("laptop");
    await checkout(laptop, "app", "https://ann:hunter2secret@example.com/team/app.git");
    await checkout(here, "app", "git@example.com:other/app.git");
    here.session("codex", {
      cwd: await checkout(here, "src/renamed", "git@example.com:team/app"),
      steps: [{ user: "hi" }],
    });
    const cwd = here.mkdir("src/renamed/api");
    const session = laptop.session("claude", {
      cwd: laptop.mkdir("app/api"),
      steps: [{ user: "fix the lock" }, { reply: "Fixed." }],
    });
    await here.cw("sessions", "--machines", "laptop");
    expect(await here.json("pull", "2")).toMatchObject({
      tool: "claude",
      id: session.id,
      cwd,
      turns: 1,
      written: true,
    });
    expect(await here.json("pull", session.id.slice(0, 8))).toMatchObject({ id: session.id, written: false });
    here.fakeProgram("claude");
    await here.cw("resume", session.id);
    expect(here.calls("claude")).toMatchObject([{ cwd, args: ["--resume", session.id] }]);

    session.add({ user: "now test it" }, { reply: "Tested." });
    // The copy here has gone its own way, and later than the original.
    const [{ path }] = await here.json("sessions", "--tool", "claude");
    const last = Bun.JSONL.parse(here.read(path)).findLast(({ type }) => type === "assistant");
    const later = { ...last, parentUuid: last.uuid, uuid: crypto.randomUUID(), timestamp: new Date().toISOString() };
    here.write(path, `${here.read(path)}${JSON.stringify(later)}\n`);
    const again = await here.json("pull", session.id);
    expect([again.turns, again.id === session.id]).toEqual([2, false]);
    expect(await here.json("pull", session.id)).toMatchObject({ id: again.id, written: false });
  });

  test("a resume there is given the flags, and the agent's own", async () => {
    using fleet = new Fleet();
    const laptop = await fleet.add("laptop");
    const { id } = laptop.session("claude", "plan the trip");
    laptop.fakeProgram("claude");
    await fleet.here.cw("sessions", "--machines", "laptop");
    await fleet.here.cw("1", "-m", "opus", "add a -y flag", "--", "--effort", "high");
    expect(laptop.calls("claude")).toMatchObject([
      { args: ["--resume", id, "--model", "opus", "--effort", "high", "--", "add a -y flag"] },
    ]);
  });

  test("pull falls back on the path from home, and a handoff asks first", async () => {
    using fleet = new Fleet();
    const { here } = fleet;
    const laptop = await fleet.add("laptop");
    laptop.session("claude", {
      cwd: laptop.mkdir("notes/trip"),
      steps: [{ user: "plan the trip" }, { reply: "Go by train." }],
    });
    here.fakeProgram("codex");
    await here.cw("sessions", "--machines", "laptop");
    expect(await here.cw("pull", "1")).toMatchObject({ code: 1, stderr: expect.stringContaining("--cwd DIR") });
    const cwd = here.mkdir("notes/trip");
    expect(await here.cw("1", "codex")).toMatchObject({ code: 2, stderr: expect.stringContaining("from laptop") });
    expect((await here.cw("1", "codex", "-y")).code).toBe(0);
    expect((await here.json("pull", "1", "--cwd", here.mkdir("elsewhere"))).cwd).toBe(here.path("elsewhere"));
    const [handed] = await here.json("sessions", "--tool", "codex");
    expect(handed).toMatchObject({ title: "(handoff) plan the trip", cwd });
    expect(here.calls("codex")).toMatchObject([{ cwd, args: expect.arrayContaining([handed.id]) }]);
    expect((await here.cw("show", handed.id)).stdout).toContain("Go by train.");
  });

  test("update runs everywhere with each machine's own PATH, and names those that failed", async () => {
    using fleet = new Fleet();
    const [laptop, server] = [await fleet.add("laptop"), await fleet.add("server")];
    laptop.fakeProgram("claude", 'console.log("claude is new")');
    await fleet.here.cw("machines", "laptop", "server");
    expect(await fleet.here.cw("machines", "update", "tools")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/== laptop\n[^=]*claude is new[\s\S]*Updated 3 of 3 machines\n$/),
    });
    expect([laptop.calls("claude")[0].args, server.calls("claude")]).toEqual([["update"], []]);
    fleet.client.addHost("server", freePort());
    expect(await fleet.here.cw("machines", "update", "tools")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("Updated 2 of 3 machines; failed: server"),
    });
  });

  test("a host of another platform is sent the release's binary for it", async () => {
    using fleet = new Fleet();
    const [system, target] = process.platform === "darwin" ? ["Linux", "linux-arm64"] : ["Darwin", "darwin-arm64"];
    const server = await fleet.add("server", { cw: false, shell: "/bin/bash" });
    server.write(".bashrc", `PATH="${server.bin}:$PATH"\n`);
    server.write(`${server.bin}/uname`, `#!/bin/sh\necho ${system} arm64\n`, 0o755);
    server.write(`${server.bin}/ldd`, "#!/bin/sh\n", 0o755);
    const script = `[ "$1" = machines ] || cp "$0" "${server.bin}/cw"; echo '${pythonIndex("server", [])}'`;
    using release = await serve(await scriptRelease("9.0.0", script, target));
    const { stdout } = await fleet.here.run(["machines", "install", "server", "--json"], { env: release.env });
    expect(JSON.parse(stdout).platform).toBe(target);
    expect(server.read(`${server.bin}/cw`)).toContain(script);
  });

  test("install puts a working cw on a bare host, and leaves nothing when the file is no cw", async () => {
    using fleet = new Fleet();
    const server = await fleet.add("server", { cw: false });
    server.session("claude", "rotate the logs");
    const wrong = fleet.here.write("wrong", "#!/bin/sh\necho 'cannot run' >&2; exit 1\n");
    expect((await fleet.here.cw("machines", "install", "server", "--binary", wrong)).stderr).toContain("cannot run");
    expect([...new Bun.Glob("**/cw").scanSync({ cwd: server.dir, dot: true })]).toEqual([]);
    expect(await fleet.here.cw("machines", "install", "server")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Installed"),
    });
    expect(await fleet.here.json("sessions", "--machines")).toMatchObject([{ title: "rotate the logs" }]);
  });
});

test("a Windows host is told from its probe, and gets only words that its shell leaves alone", () => {
  const probes = ["preWindows_NTpost $env:OS\r\n", "pre%OS%post\r\nWindows_NT\r\n", "pre%OS%post :OS\n"];
  expect(probes.map(shellFromProbe)).toEqual(["cmd", "powershell", "posix"]);
  const args = ["resume", "claude", "a1", "go on"];
  expect(cwCommand("cmd", args, "terminal")).toBe('"%USERPROFILE%\\.local\\bin\\cw.cmd" resume claude a1 go on');
  expect(cwCommand("powershell", args, "terminal")).toEndWith("cw.cmd') 'resume' 'claude' 'a1' 'go' 'on'");
  expect(() => cwCommand("cmd", [...args, "a&b"], "terminal")).toThrow('"&" cannot be passed safely');
});

test.each([
  "https://ann:token@Example.com/team/app.git",
  "ssh://git@example.com:2222/team/app.git/",
  "git@example.com:team/app.git",
  "example.com:/team/app",
])("%s names its repository without credentials", (url) => {
  expect(repositoryName(url)).toBe("example.com/team/app");
});
