import { describe, expect, test } from "bun:test";
import { appendFileSync, closeSync, openSync, rmSync } from "node:fs";
import { listed, onWindows } from "../../support/catalog";
import { TempHome } from "../../support/home";
import { TerminalRun } from "../../support/terminal";

/** Makes a home with one session, `abc-1`, and gives a way to see the arguments that a command line starts it with. */
function homeWith(tool, ...programs: string[]) {
  const home = new TempHome();
  const session = home.session(tool, { id: "abc-1", steps: [{ user: "fix it" }, { reply: "Done." }] });
  for (const program of [tool, ...programs]) home.fakeProgram(program);
  const last = (program = tool) => home.calls(program).at(-1)?.args;
  return Object.assign(home, { made: session, last });
}

describe("flags", () => {
  test.each([
    ["claude", "--resume abc-1 --model m --dangerously-skip-permissions --own 1 -- go_on"],
    ["codex", "-m m --approve-for-me resume abc-1 --own 1 -- go_on"],
    ["codebuddy", "-r abc-1 --model m --dangerously-skip-permissions --own 1 -- go_on"],
  ])("a resume of %s takes the shared ones, and its own after --", async (tool, args) => {
    using home = homeWith(tool);
    await home.cw("abc-1", "-m", "m", "-y", "go on", "--", "--own", "1");
    expect(home.last()).toEqual(args.split(" ").map((arg) => arg.replace("_", " ")));
  });

  test("-y that agrees to a restore gives the agent nothing, and --yolo always does", async () => {
    for (const [flag, raised] of [
      ["-y", []],
      ["--yolo", ["--dangerously-skip-permissions"]],
    ]) {
      using home = homeWith("claude");
      await home.cw("search", "fix");
      rmSync(home.made.path);
      await home.cw("abc-1", flag);
      expect(home.last().filter((arg) => arg.includes("skip"))).toEqual(raised);
    }
  });

  test("-y alone says that it has the agent ask less", async () => {
    using home = homeWith("claude");
    expect((await home.cw("abc-1", "-y")).stderr).toContain("-y has the agent ask less");
    expect((await home.cw("abc-1", "--yolo")).stderr).toBe("");
    expect(home.calls("claude").map(({ args }) => args[2])).toEqual(Array(2).fill("--dangerously-skip-permissions"));
  });

  test("a handoff takes them before or after the tool, and an added directory is found from here", async () => {
    using home = homeWith("claude", "codex");
    for (const line of ["codex -y -p --add-dir lib", "-y -p --add-dir lib codex --via prompt"]) {
      await home.run(["abc-1", ...line.split(" ")], { cwd: home.mkdir("here") });
      expect(home.last("codex").slice(0, 4)).toEqual(["exec", "--add-dir", home.path("here/lib"), "--approve-for-me"]);
    }
    expect(home.calls("claude")).toEqual([]);
  });

  test("one that the target lacks is refused before anything is written, and so is an unknown one", async () => {
    using home = homeWith("claude", "pi");
    expect((await home.cw("abc-1", "pi", "--add-dir", ".")).code).toBe(2);
    expect(home.exists(".pi")).toBe(false);
    for (const flag of ["--effort", "-x"])
      expect(await home.cw("abc-1", flag)).toMatchObject({ code: 2, stderr: expect.stringContaining("after --") });
  });

  test("a prompt without quotes keeps all its words, and none of them raises permissions", async () => {
    using home = homeWith("claude");
    for (const prompt of [
      "add a -y flag",
      "run npm init -y",
      "then git push --force",
      "add a -m flag",
      "add a --dry-run flag",
      "run git checkout -- a.ts",
      "now try ls -la",
    ]) {
      await home.cw("abc-1", ...prompt.split(" "));
      expect(home.last()).toEqual(["--resume", "abc-1", prompt]);
    }
    await home.cw("resume", "claude", "abc-1", "-m", "opus", "add", "a", "-y", "flag");
    expect(home.last()).toEqual(["--resume", "abc-1", "--model", "opus", "add a -y flag"]);
    await home.cw("abc-1", "fix it", "-m", "opus", "--yes");
    expect(home.last()).toEqual(["--resume", "abc-1", "--model", "opus", "fix it"]);
    expect((await home.cw("abc-1", "fix", "it", "--dryrun")).stderr).toContain("did you mean --dry-run?");
  });
});

test("one word that is a near miss is not sent", async () => {
  using home = homeWith("claude");
  for (const [words, meant] of [
    [["codx"], "codex"],
    [["-y", "Gemni", "add tests"], "gemini"],
    [["shwo"], "cw show abc-1"],
    [["forget"], "cw forget abc-1"],
    [["fork"], "--fork"],
  ])
    expect(await home.cw("abc-1", ...words)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`did you mean ${meant}?`),
    });
  expect((await home.cw("last", "codx")).code).toBe(2);
  expect(home.calls("claude")).toEqual([]);
  for (const line of ["resume abc-1 codx", "abc-1 -- codx", "abc-1 hi", "abc-1 commit", "abc-1 code it up"])
    expect((await home.cw(...line.split(" "))).code).toBe(0);
});

describe("the model and permission mode", () => {
  function ranIn(home, permissionMode: string, model = "claude-opus-4-1") {
    const records = [
      { type: "permission-mode", permissionMode },
      { type: "assistant", message: { role: "assistant", model, content: [{ type: "text", text: "Next." }] } },
    ];
    appendFileSync(home.made.path, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  }

  async function thereAndBack(home, ...flags: string[]) {
    const there = await home.cw("abc-1", "codex");
    const back = await home.cw(home.last("codex")[1], "claude", ...flags);
    return { there: there.stderr, back: back.stderr, args: home.last().slice(2) };
  }

  test("come back with the thread, unless the user chooses others", async () => {
    using home = homeWith("claude", "codex");
    ranIn(home, "plan");
    await home.cw("abc-1");
    expect(home.last()).toEqual(["--resume", "abc-1"]);
    const { there, back, args } = await thereAndBack(home);
    expect(there).toContain("could change no file (plan), but in Codex it may");
    expect(back).toContain("keeping model claude-opus-4-1 and permission mode plan");
    expect(args).toEqual(["--model", "claude-opus-4-1", "--permission-mode", "plan"]);
    const chosen = await thereAndBack(home, "-m", "haiku", "--", "--permission-mode=auto");
    expect(chosen.args).toEqual(["--model", "haiku", "--permission-mode=auto"]);
  });

  test("are not set when the mode checks nothing or the model poses as an option", async () => {
    using home = homeWith("claude", "codex");
    ranIn(home, "bypassPermissions", "--evil");
    const { back, args } = await thereAndBack(home);
    expect(args).toEqual([]);
    expect(back).toContain("last ran in permission mode bypassPermissions");
  });

  test("outlast a session that is rebuilt from its messages", async () => {
    using home = homeWith("claude");
    ranIn(home, "default");
    await home.cw("search", "fix");
    rmSync(home.made.path);
    expect(await home.json("restore", "abc-1")).toMatchObject({ original: false });
    await home.cw("abc-1");
    expect(home.last().slice(2)).toEqual(["--model", "claude-opus-4-1", "--permission-mode", "default"]);
  });
});

describe("words for an agent that would approve every tool", () => {
  test("are handed to the user, unless they pass -y", async () => {
    using home = homeWith("kimi");
    expect((await home.cw("abc-1", "drop the table")).stderr).toEndWith("Send this there:\ndrop the table\n");
    expect((await home.cw("abc-1", "-p", "drop the table")).code).toBe(2);
    const other = home.session("claude", "plan it");
    expect((await home.cw(other.id, "kimi", "--via", "prompt")).stderr).toContain(`claude-${other.id}.md`);
    await home.cw("abc-1", "-y", "go on");
    expect(home.calls("kimi").map(({ args }) => args.join(" "))).toEqual([
      "-S abc-1",
      "",
      "-S abc-1 -p go on",
      "-S abc-1 -y",
    ]);
  });

  test.skipIf(onWindows).each([
    ["y", ["-S abc-1 -p go on", "-S abc-1"]],
    ["", ["-S abc-1"]],
  ])("are asked about on a terminal (answer %j)", async (answer, calls) => {
    using home = homeWith("kimi");
    using run = new TerminalRun(home, ["abc-1", "go on"], { cols: 200 });
    await run.waitFor("[y/N]");
    run.type(`${answer}\r`);
    await run.child.exited;
    expect(home.calls("kimi").map(({ args }) => args.join(" "))).toEqual(calls);
    expect(run.raw.includes(`]52;c;${btoa("go on")}`)).toBe(!answer);
  });
});

describe("a session that is open", () => {
  const markOpen = (home) => home.write(`.claude/sessions/${process.pid}.json`, '{"sessionId":"abc-1"}');

  test("is refused without a terminal, even with -y, and can still be handed off", async () => {
    using home = homeWith("claude", "codex");
    markOpen(home);
    expect(await home.cw("abc-1", "-y")).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(new RegExp(`pid ${process.pid}.*--fork.*--force`)),
    });
    expect(home.calls("claude")).toEqual([]);
    expect((await home.cw("abc-1", "--force")).code).toBe(0);
    expect((await home.cw("abc-1", "codex")).code).toBe(0);
  });

  test.if(process.platform === "linux")(
    "is known by a file open for writing, and not by a reader or its age",
    async () => {
      using home = new TempHome();
      const { id, path } = home.session("codex", { start: Date.now() - 5000, steps: [{ user: "fix it" }] });
      home.fakeProgram("codex");
      for (const [mode, code] of [
        ["r", 0],
        ["a", 2],
      ] as const) {
        const file = openSync(path, mode);
        expect((await home.cw("resume", id)).code).toBe(code);
        closeSync(file);
      }
    },
  );

  test.skipIf(onWindows).each([
    ["f", [false]],
    ["g", [true]],
    ["", []],
  ])("offers a fork or going ahead on a terminal (answer %j)", async (answer, isSame) => {
    using home = homeWith("claude");
    markOpen(home);
    using run = new TerminalRun(home, ["abc-1"], { cols: 200 });
    await run.waitFor("Enter to stop");
    run.type(`${answer}\r`);
    await run.child.exited;
    expect(home.calls("claude").map(({ args }) => args[1] === "abc-1")).toEqual(isSame);
  });
});

test("a fork, even of a handoff, starts a thread of its own and leaves the original as it was", async () => {
  using home = homeWith("codex", "claude");
  await home.cw("abc-1", "claude");
  const [{ id, path }] = await home.json("full", "--tool", "claude");
  const before = home.read(path);
  await home.cw("resume", id, "--fork");
  const forked = home.last("claude")[1];
  expect(await home.json("show", forked)).toMatchObject({ title: "(fork) fix it", thread: forked });
  expect(await home.json("show", id)).toMatchObject({ thread: "abc-1", continuedIn: null });
  expect(home.read(path)).toBe(before);
});

test("resuming an earlier link says where the work went on", async () => {
  using home = homeWith("claude", "codex");
  await home.cw("abc-1", "codex");
  const later = home.last("codex")[1];
  expect((await home.cw("abc-1")).stderr).toContain(`went on in codex ${later}`);
  expect(home.last()).toEqual(["--resume", "abc-1"]);
  expect((await home.cw("resume", later)).stderr).toBe("");
});

test.each([".claude/worktrees/fix", "../app-fix"])(
  "the main checkout is offered for %s once it is gone",
  async (place) => {
    using home = new TempHome();
    const app = home.mkdir("app");
    const git = (...args: string[]) =>
      Bun.spawnSync(["git", "-c", "user.name=a", "-c", "user.email=a@b.c", ...args], { cwd: app, env: home.env });
    git("init");
    git("commit", "--allow-empty", "-m", "start");
    git("worktree", "add", place);
    home.session("claude", { id: "abc-1", cwd: home.path(app, place), steps: [{ user: "fix it" }] });
    for (const program of ["claude", "codex"]) home.fakeProgram(program);
    await home.cw();
    git("worktree", "remove", place);
    expect(await home.cw("abc-1")).toMatchObject({ code: 2, stderr: expect.stringContaining("main checkout, ~/app") });
    await home.cw("abc-1", "-y");
    const [{ args, cwd }] = home.calls("claude");
    expect([cwd, args.length]).toEqual([app, 2]);
    expect(await home.json("show", args[1])).toMatchObject({ cwd: app, thread: "abc-1" });
    await home.cw("abc-1", "codex", "-y");
    expect(home.calls("codex")).toMatchObject([{ cwd: app, args: ["resume", expect.any(String)] }]);
  },
);

test("a fork's row has its original's topic", async () => {
  using home = homeWith("claude");
  const { id } = home.session("claude", "Please look at https://example.com/shop/app/pull/12 and mend the flaky lock");
  await home.cw("resume", id, "--fork", "--force");
  const sessions = await listed(home);
  const [original, fork] = [id, home.last("claude")[1]].map((one) => sessions.find((session) => session.id === one));
  expect(original.topic.text).toContain("app#12");
  expect(fork.topic.text).toBe(`(fork) ${original.topic.text}`);
});
