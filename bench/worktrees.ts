// This times the worktree commands, as whole processes, on ten worktrees of a made-up repository of 20,000 files.
import { appendFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { median, type Timings } from "./timing";

const FILES = 20_000;
const WORKTREES = 10;
const RUNS = 5;

function fileName(number: number): string {
  return `packages/p${number % 40}/src/m${number % 800}/file${number}.ts`;
}

/** Gives the input for `git fast-import`: one commit of every file. */
function firstCommit(): string {
  const files = Array.from({ length: FILES }, (_, number) => {
    const text = Array.from({ length: 20 }, (_, line) => `export const value${line} = ${number * line};\n`).join("");
    return `M 644 inline ${fileName(number)}\ndata ${text.length}\n${text}`;
  });
  files.push("M 644 inline .gitignore\ndata 26\nnode_modules/\ndist/\n*.log\n");
  return `commit refs/heads/main\ncommitter Dev <dev@example.com> 1700000000 +0000\ndata 5\nStart\n${files.join("")}`;
}

function timeIn(binary: string, home: string): Timings {
  const root = join(home, "project");
  const env = {
    HOME: home,
    PATH: process.env.PATH,
    TMUX_TMPDIR: home,
    SHELL: "/bin/sh",
    GIT_CONFIG_NOSYSTEM: "1",
    CW_BACKGROUND: "off",
  };
  const run = (cwd: string, argv: string[], input = "{}"): string => {
    const { success, stdout, stderr } = Bun.spawnSync(argv, { cwd, env, stdin: Buffer.from(input) });
    if (!success) throw new Error(`${argv.join(" ")} failed: ${stderr}`);
    return stdout.toString();
  };
  const timeCommand = (cwd: string, argv: string[]): number => {
    const started = performance.now();
    run(cwd, argv);
    return performance.now() - started;
  };
  const time = (cwd: string, ...args: string[]): number => timeCommand(cwd, [binary, ...args]);
  const repeat = (once: (round: number) => number, runs = RUNS): number =>
    median(Array.from({ length: runs }, (_, round) => once(round)));
  const edit = (checkout: string, first: number, text: string): void => {
    for (let number = first; number < first + 20; number++) appendFileSync(join(checkout, fileName(number)), text);
  };
  const commit = (checkout: string, first: number): void => {
    edit(checkout, first, `// ${checkout}\n`);
    run(checkout, ["git", "-c", "gc.auto=0", "commit", "-qam", "Change twenty files"]);
  };

  mkdirSync(root);
  writeFileSync(join(home, ".gitconfig"), "[user]\nname = Dev\nemail = dev@example.com\n");
  run(root, ["git", "init", "-q", "-b", "main"]);
  run(root, ["git", "fast-import", "--quiet"], firstCommit());
  run(root, ["git", "reset", "-q", "--hard"]);
  try {
    const created = repeat((round) => time(root, "work", "new", `w${round}`, "--detach"), WORKTREES);
    const paths = (JSON.parse(run(root, [binary, "work", "list", "--json"])) as { path: string }[]).map(
      ({ path }) => path,
    );
    // The first two conflict, and the base moves on, so that every trial is a real merge.
    for (const [at, path] of paths.entries()) commit(path, at === 0 ? 110 : at * 100);
    commit(root, 5000);
    const busy = paths.at(-1) as string;
    // An earlier release can be timed too.
    const hasDiff = run(root, [binary, "work"]).includes("diff");
    const timings = {
      "cw work new": created,
      "converge status, cold": repeat(() => {
        rmSync(join(home, ".cache"), { recursive: true, force: true });
        return time(root, "converge", "status");
      }),
      "converge status, repeat": repeat(() => time(root, "converge", "status")),
      "cw work list": repeat(() => time(root, "work", "list")),
      "cw overlap": repeat(() => time(root, "overlap")),
      ...(hasDiff && {
        "cw work diff": repeat(() => time(root, "work", "diff", "w3")),
        "git diff, as a baseline": repeat(() =>
          timeCommand(paths[3] as string, ["git", "diff", "--merge-base", "main"]),
        ),
      }),
      "first checkpoint": time(busy, "notify", "prompt"),
      "later checkpoint": repeat((round) => {
        edit(busy, round * 500, "// a turn's work\n");
        return time(busy, "notify", "prompt");
      }),
      "cw notify outside a worktree": repeat(() => time(root, "notify", "stop"), 21),
      "cw land": repeat((round) => time(root, "land", `w${2 + round}`, "-y")),
    };
    writeFileSync(join(root, "crossweave.config.json"), '{"converge": {"testCommand": "true"}}');
    run(root, [binary, "config", "trust", "-y"]);
    const checked = repeat((round) => time(root, "land", `w${[0, 7, 8][round]}`, "-y"), 3);
    // cw notify stops waiting for a slow checkpoint, and says nothing of a skipped one.
    const taken = JSON.parse(run(busy, [binary, "checkpoint", "list", "--json"])) as { changed: number }[];
    if (taken.filter(({ changed }) => changed > 0).length !== RUNS) throw new Error("not every checkpoint was taken");
    return { ...timings, "cw land, with a check that does nothing": checked };
  } finally {
    if (Bun.which("tmux")) Bun.spawnSync(["tmux", "kill-server"], { env });
  }
}

/** Gives medians where a step can be repeated. It makes and removes its own home. */
export function timeWorktrees(binary: string): Timings {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "cw-bench-")));
  try {
    return timeIn(binary, home);
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
