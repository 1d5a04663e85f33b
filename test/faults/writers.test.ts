// Each writing command is killed, and runs out of disk, at seeded points. Then nothing of the user's may be lost, and
// running it again must leave what an undisturbed run leaves.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { rmSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { JudgeHome, NOTE } from "../features/knowledge/judge/support";
import { reachWithoutSsh } from "../features/machines/support";
import { available, installOld, scriptRelease, serve } from "../features/upkeep/support";
import { Repo } from "../features/worktrees/support";
import { snapshot } from "../support/catalog";
import { TempHome } from "../support/home";
import * as faults from "./faults";

const LIVE = "11111111-aaaa-4aaa-8aaa-111111111111";
const KEPT = "22222222-aaaa-4aaa-8aaa-222222222222";
const TRASHED = "33333333-aaaa-4aaa-8aaa-333333333333";
const FOLDER = "session_44444444-aaaa-4aaa-8aaa-444444444444";
const BARE = "55555555-aaaa-4aaa-8aaa-555555555555";
const FAR = "66666666-aaaa-4aaa-8aaa-666666666666";
const RCLONE = available("rclone");

interface Writer {
  args: string[];
  /** A command that comes first, undisturbed. */
  after?: string[];
  cwd?: string;
  /** It replaces its own binary, so an earlier release is installed for it, outside the home. */
  installs?: boolean;
  /** This gives what the command changes among cw's own files. */
  leaves?(places: { worktree: string; bin: string }): unknown;
  /** A reading command, and the part of its JSON that shows the change. */
  shows?: [args: string[], part: (json) => unknown];
}

const worktrees: Writer["shows"] = [["work", "list"], (rows) => rows.map(({ name }) => name)];
const WRITERS: Writer[] = [
  { args: ["index"] },
  { args: ["hooks", "run", "upkeep"] },
  { args: ["delete", KEPT, "-y"] },
  { args: ["delete", FOLDER, "-y"] },
  { args: ["restore", TRASHED, "-y"] },
  { args: ["restore", KEPT, "-y"] },
  { args: ["restore", BARE, "-y"], shows: [["stats"], ({ tokens }) => tokens] },
  { args: ["forget", TRASHED, "-y"], shows: [["restore"], (rows) => rows.length] },
  { args: ["rename", LIVE, "Renamed"] },
  { args: ["rename", KEPT, "Renamed"] },
  { args: ["cleanup", "-y"] },
  { args: ["migrate", FOLDER, "moved"] },
  { args: ["handoff", LIVE, "kimi"] },
  { args: ["note", LIVE] },
  { args: ["wiki", "gargoyle"] },
  { args: ["summarize", LIVE], shows: [["sessions"], (rows) => rows.map(({ summary }) => summary)] },
  {
    args: ["memory", "save", "Deploys go out on Tuesdays"],
    shows: [["memory", "search", "--all"], (rows) => rows.map(({ text }) => text).sort()],
  },
  { args: ["export", "--out", "out"] },
  { args: ["import", "--in", "qa.jsonl"] },
  { args: ["config", "set", "limit", "30"] },
  { args: ["alias", "add", "ai"] },
  { args: ["setup", "-y", "--tool", "claude"] },
  { args: ["uninstall", "-y"], after: ["setup", "-y", "--tool", "claude"] },
  { args: ["work", "new", "second", "-d"], cwd: "app", shows: worktrees },
  { args: ["work", "rm", "first", "--force", "-y"], cwd: "app", shows: worktrees },
  { args: ["land", "first", "-y"], cwd: "app", shows: worktrees },
  { args: ["checkpoint", "save", "first"], cwd: "app", shows: [["checkpoint", "list", "first"], (rows) => !!rows[0]] },
  {
    args: ["checkpoint", "restore", "edited", "1", "--apply"],
    cwd: "app",
    leaves: ({ worktree }) => Object.values(snapshot(worktree)),
  },
  { args: ["pull", FAR, "--cwd", "moved"] },
  { args: ["update"], installs: true, leaves: ({ bin }) => snapshot(bin) },
  ...(RCLONE ? [{ args: ["sync", "--remote", "box:cw", "-y"] }] : []),
];

function answer(prompt: string) {
  if (prompt.includes("Pick the numbered sessions")) return "NONE";
  if (prompt.includes("[S1]")) return "## Summary\nOn gargoyles [S1].";
  return prompt.includes("## Done") ? "## Done\n- Carved it\n\n## Why\n- Rain\n\n## Open\n- None" : "1: Carved it.";
}

describe.if(faults.canKill || faults.canMount)("a writing command", () => {
  let home: JudgeHome;
  let aside: TempHome;
  let laptop: TempHome;
  let releases: Awaited<ReturnType<typeof serve>>;
  let worktree: string;

  async function succeed(args: string[], cwd = ".") {
    const { code, stdout, stderr } = await home.run(args, { cwd: home.path(cwd) });
    if (code !== 0) throw new Error(`cw ${args.join(" ")}: ${stderr}`);
    return stdout;
  }

  function copy(from: string, to: string) {
    rmSync(to, { recursive: true, force: true });
    expect(Bun.spawnSync(["cp", "-a", from, to]).success).toBe(true);
  }

  beforeAll(async () => {
    [home, aside, laptop] = [new JudgeHome(), new TempHome(), new TempHome()];
    releases = await serve(await scriptRelease());
    Object.assign(home.env, releases.env);
    home.judge(NOTE);
    home.fakeProgram("kimi");
    // With tmux on PATH, each new worktree would leave a server running.
    for (const name of RCLONE ? ["git", "sh", "rclone"] : ["git", "sh"])
      symlinkSync(Bun.which(name), join(home.bin, name));
    home.env.PATH = home.bin;
    home.mkdir("moved");
    home.write(".claude/settings.json", '{ "theme": "dark" }\n');
    const live = home.longSession("carve the gargoyle", { id: LIVE });
    const kept = home.longSession("gargoyle drainage", { id: KEPT });
    home.longSession("gargoyle paint", { id: TRASHED });
    home.longSession("gargoyle wings", { id: FOLDER }, "kimi");
    const bare = home.session("codex", {
      id: BARE,
      steps: [{ user: "gargoyle teeth" }, { run: "ls", output: "fangs" }],
    });
    laptop.session("claude", { id: FAR, steps: [{ user: "gargoyle tail" }, { run: "ls", output: "scales" }] });
    reachWithoutSsh(home, laptop);
    await succeed(["sessions", "--machines", "laptop"]);
    home.write(".config/rclone/rclone.conf", `[box]\ntype = alias\nremote = ${home.mkdir("box")}\n`);
    home.session("claude", { steps: [{ injected: "house rules" }] });
    home.write(
      "qa.jsonl",
      `${JSON.stringify({ sessionId: "far-away", folder: "/work", q: "why a gargoyle?", a: "Rain." })}\n`,
    );
    await succeed(["index"]);
    await succeed(["delete", TRASHED, "-y"]);
    await succeed(["memory", "save", "The roof is slate"]);
    const note = await home.note(live);
    home.write(note, `${home.read(note)}\nMy own remark.\n`);
    home.judge(answer);
    // A full disk is cw's to meet, and must not stop the stubs from logging.
    for (const log of [home.path("claude.prompts"), join(home.bin, "claude.calls")]) {
      rmSync(log);
      symlinkSync("/dev/null", log);
    }
    for (const { path } of [kept, bare]) rmSync(path);
    live.add({ user: "add a spout" }, { run: "cat log", output: faults.seeded("log").bytes(9e4).toString("hex") });
    const repo = new Repo(undefined, { home, folder: "app" });
    repo.commit((await succeed(["work", "new", "first", "-d"], "app")).trim(), { "c.txt": "c\n" });
    worktree = (await succeed(["work", "new", "edited", "-d"], "app")).trim();
    repo.write(worktree, { "one.txt": "first", "two.txt": "first" });
    await succeed(["checkpoint", "save", "edited"], "app");
    repo.write(worktree, { "one.txt": "second", "two.txt": "second", "three.txt": "second" });
    copy(home.dir, aside.path("start"));
  }, faults.TIMEOUT_MS);

  afterAll(() => {
    for (const folder of [home, aside, laptop, releases]) folder[Symbol.dispose]();
  });

  /** The user's own files, and the agents', with times and made-up ids left out. */
  function files() {
    const plain = (text: string) => text.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z?|\b\d{13}\b/g, "TIME");
    const own = /^(\.cache|\.local\/share|\.test-bin|app\/\.git)\/|\.prompts$|\.tmp\b|\.cw-moving/;
    const all = Object.entries(snapshot(home.dir)).map(([path, text]) => [relative(home.dir, path), plain(text)]);
    return Object.fromEntries(all.filter(([path]) => !own.test(path)));
  }

  /** Doing a handoff twice makes two sessions, so equal rows count as one. */
  async function outcome({ shows, leaves, cwd }: Writer) {
    const hits = (await home.json("search", "gargoyle", "--exact", "--all")).map(({ id }) => id);
    const rows = (await home.json("full", "--all")).map(({ id, tool, title, turns, cwd, kept }) =>
      JSON.stringify({ tool, title, turns, cwd, kept, found: hits.includes(id) }),
    );
    return {
      sessions: [...new Set(rows)].sort(),
      left: leaves?.({ worktree, bin: aside.path(".local/bin") }),
      shown: shows?.[1](JSON.parse(await succeed([...shows[0], "--json"], cwd))),
    };
  }

  test.each(WRITERS.map((writer) => [writer.args.join(" ").replace(/-aaaa\S*/, ""), writer]))(
    "%s survives kills and a full disk",
    async (name, writer) => {
      const { args, after } = writer;
      const install = () => (writer.installs ? installOld(aside) : undefined);
      const options = { cwd: home.path(writer.cwd ?? "."), program: install() };
      copy(aside.path("start"), home.dir);
      if (after) await succeed(after);
      copy(home.dir, aside.path("before"));
      const before = files();

      const log = aside.write("calls", "");
      const wrapper = faults.canKill ? faults.logging([...faults.STEPS, faults.WRITES].join(), log) : ["env"];
      expect(await faults.runUnder(home, wrapper, args, options)).toMatchObject({ code: 0 });
      const [done, expected] = [files(), await outcome(writer)];
      const calls = aside.read(log).match(/^\w+(?=\()/gm) ?? [];
      // New sessions have new ids, and an agent's list of them grows with each.
      const settled = Object.keys(done).filter((path) => !/^\.(kimi|claude\/projects|codex)/.test(path));

      async function survives(fault: string, wrapper: string[]) {
        copy(aside.path("before"), home.dir);
        install();
        const first = await faults.runUnder(home, wrapper, args, options);
        if (!first.signal && first.code !== 0) expect(first.stderr, fault).toMatch(/space|full/);
        const now = files();
        for (const [path, text] of Object.entries(before)) {
          const whole = now[path]?.startsWith(text) || now[path] === done[path] || done[path] === undefined;
          if (!whole && settled.includes(path)) expect(now[path], `${fault}: ${path}`).toBe(text);
        }
        const second = first.code === 0 ? first : await faults.runUnder(home, ["env"], args, options);
        const context = `${fault}\n${first.stderr}\n${second.stderr}`;
        expect(await outcome(writer), context).toEqual(expected);
        const atLast = files();
        for (const path of settled) expect(atLast[path], `${context}: ${path}`).toBe(done[path]);
        for (const [path, text] of Object.entries(before))
          if (done[path]?.startsWith(text)) expect(atLast[path], `${context}: ${path}`).toStartWith(text);
      }

      const random = faults.seeded(name);
      for (let round = 0; round < faults.ROUNDS; round++) {
        if (faults.canKill) {
          // A kind first, or a database's many page writes would take nearly every draw.
          const call = random.pick([...new Set(calls)]);
          const nth = 1 + random.below(calls.filter((made) => made === call).length);
          await survives(`killed at ${call} ${nth}`, faults.killedAt(call, nth));
        }
        const pages = random.below(random.pick([2, 8, 48]));
        if (faults.canMount) await survives(`${pages} pages free`, faults.fullDisk(pages, aside.mkdir("disk")));
      }
    },
    faults.TIMEOUT_MS,
  );
});
