import { describe, expect, test } from "bun:test";
import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { hasSshd } from "../../../scripts/loopback-sshd";
import { binary } from "../../support/binary";
import { snapshot } from "../../support/catalog";
import type { TempHome } from "../../support/home";
import { TerminalRun } from "../../support/terminal";
import { exec } from "../upkeep/support";
import { Fleet, SECRET } from "./support";

const BINARY_FILE = new Uint8Array([0, 255, 13, 10, 128]);

async function git(home: TempHome, cwd: string, ...args: string[]) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  const { stdout, stderr, code } = await exec(home, ["git", ...identity, ...args], { cwd: home.path(cwd) });
  if (code !== 0) throw new Error(stderr);
  return stdout.trimEnd();
}

/** Both machines have the project on main. The laptop's session is on `branch`, with a commit that was never pushed. */
async function project(fleet: Fleet, branch = "shipping") {
  const { here } = fleet;
  const laptop = await fleet.add("laptop");
  for (const name of ["api/rates.ts", "old.ts"]) laptop.write(`app/${name}`, `${name}\n`);
  laptop.write("app/.gitignore", ".env\n");
  await git(laptop, "app", "init", "-q", "-b", "main");
  await git(laptop, "app", "add", ".");
  await git(laptop, "app", "commit", "-qm", "Start");
  await git(here, ".", "clone", "-q", laptop.path("app"), "app");
  await git(laptop, "app", "checkout", "-qB", branch);
  laptop.write("app/zones.ts", "zones\n");
  await git(laptop, "app", "add", ".");
  await git(laptop, "app", "commit", "-qm", "Add zones");
  laptop.write("app/api/rates.ts", "changed \r\n");
  const steps = [{ user: "add shipping" }, { reply: "Half done." }];
  const session = laptop.session("claude", { cwd: laptop.path("app/api"), branch, steps });
  await here.cw("sessions", "--machines", "laptop");
  return { here, laptop, session };
}

describe.skipIf(!hasSshd)("cw pull of a session whose checkout differs", () => {
  test("says how, and on a terminal offers a worktree on its branch with all its work", async () => {
    using fleet = new Fleet();
    const { here, laptop } = await project(fleet);
    rmSync(laptop.path("app/old.ts"));
    laptop.write("app/新 logo.bin", BINARY_FILE, 0o755);
    laptop.write("app/.env", "PASSWORD=hunter2");
    for (const name of ["token.txt", "staged-token.txt"]) laptop.write(`app/${name}`, SECRET);
    await git(laptop, "app", "add", "staged-token.txt");
    const before = snapshot(laptop.path("app"));

    using terminal = new TerminalRun(here, ["pull", "1"]);
    const offer = await terminal.waitFor(/new worktree/);
    expect(offer).toMatch(/it is on main, and the session was on shipping\n.*lacks commits.*\n.*changes to 5 files/);
    terminal.type("y\r");
    expect(await terminal.waitFor(/Resume it/)).toMatch(/stayed on laptop: staged-token.txt, token.txt/);
    expect(await terminal.child.exited).toBe(0);

    const [{ cwd }] = await here.json("sessions");
    const worktree = join(cwd, "..");
    expect(cwd).toEndWith("/shipping/api");
    expect(await git(here, worktree, "log", "-1", "--format=%D %s")).toBe("HEAD -> shipping Add zones");
    expect(await git(here, worktree, "status", "--porcelain", "--ignored", "-z")).toBe(
      " M api/rates.ts\0 D old.ts\0?? 新 logo.bin\0",
    );
    expect(here.read(`${cwd}/rates.ts`)).toBe("changed \r\n");
    expect([...readFileSync(`${worktree}/新 logo.bin`)]).toEqual([...BINARY_FILE]);
    expect(statSync(`${worktree}/新 logo.bin`).mode & 0o100).toBe(0o100);
    expect(await git(here, "app", "status", "--porcelain", "--branch")).toBe("## main...origin/main");
    expect(snapshot(laptop.path("app"))).toEqual(before);
    expect((await here.run(["work", "list"], { cwd: here.path("app") })).stdout).toContain("shipping");
  });

  test("makes no worktree unasked, and --worktree moves the copy into one afterwards", async () => {
    using fleet = new Fleet();
    const { here, session } = await project(fleet, "main");
    const { stdout, stderr } = await here.cw("pull", "1", "--json", "-y");
    expect(stderr).toContain(`cw pull claude ${session.id} --worktree`);
    expect(JSON.parse(stdout)).toMatchObject({
      cwd: here.path("app/api"),
      difference: { branch: "main", branchHere: "main", lacksCommits: true, files: ["api/rates.ts"] },
    });
    expect(await here.json("pull", "1")).toMatchObject({ written: false, difference: { files: ["api/rates.ts"] } });
    const moved = await here.json("pull", "claude", session.id, "--worktree");
    expect(moved).toMatchObject({ thread: session.id, worktree: { branch: "cw/main", base: "main" } });
    expect(here.read(`${moved.cwd}/rates.ts`)).toBe("changed \r\n");
    expect(await git(here, "app", "log", "--format=%s")).toBe("Start");
    expect(await here.json("pull", "claude", session.id, "--worktree")).toMatchObject({ id: moved.id, written: false });

    session.add({ user: "go on" }, { reply: "Thinking." });
    const again = await here.json("pull", "claude", session.id);
    expect([again.cwd, again.turns, again.difference]).toEqual([moved.cwd, 2, undefined]);
  });

  test("brings the session's branch, and not the files of one that the checkout has moved on to", async () => {
    using fleet = new Fleet();
    const { here, laptop } = await project(fleet);
    await git(laptop, "app", "checkout", "-qb", "other");
    const { cwd } = await here.json("pull", "1", "--worktree");
    expect(await git(here, cwd, "status", "--porcelain", "--branch")).toBe("## shipping");
  });

  test("leaves a branch that is here already to the user, and lands on it", async () => {
    using fleet = new Fleet();
    const { here } = await project(fleet);
    here.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
    await git(here, "app", "branch", "shipping");
    expect((await here.json("pull", "1", "--worktree")).worktree).toMatchObject({
      branch: "cw/shipping",
      base: "shipping",
    });
    const inProject = { cwd: here.path("app") };
    expect(await here.run(["land", "shipping", "--commit", "-y"], inProject)).toMatchObject({ code: 0 });
    await here.run(["work", "rm", "shipping", "-y"], inProject);
    expect(await git(here, "app", "diff", "--name-only", "main", "shipping")).toBe("api/rates.ts\nzones.ts");
  });

  test("names the branch, and uses what is known of it here, when the other machine sends no checkout, as 0.1.0 does", async () => {
    using fleet = new Fleet();
    const { here, laptop, session } = await project(fleet);
    rmSync(laptop.path(".local/bin/cw"));
    laptop.write(".local/bin/cw", `#!/bin/sh\nsed 's/,"checkout":true//' | ${binary()} "$@"\n`, 0o755);
    const { stderr } = await here.cw("pull", "1");
    expect(stderr).toMatch(/the session was on shipping\n.*uncommitted changes there are not known\n$/);
    expect((await here.cw("pull", session.id, "--worktree")).stderr).toContain("there is no branch shipping here");
    await git(here, "app", "fetch", "-q");
    expect(await here.json("pull", session.id, "--worktree")).toMatchObject({ worktree: { branch: "shipping" } });
  });
});
