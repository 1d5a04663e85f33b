import type { TempHome } from "../../../support/home";

export const HOUR = 3600e3;
export const START = Date.parse("2026-03-02T09:00:00Z");

export function git(home: TempHome, cwd: string, args: string[], time = START) {
  const date = new Date(time).toISOString();
  const env = { ...home.env, PATH: process.env.PATH, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const { exitCode, stderr } = Bun.spawnSync(["git", ...identity, ...args], { cwd, env });
  if (exitCode !== 0) throw new Error(stderr.toString());
}

export function repository(home: TempHome, name = "shop") {
  const root = home.mkdir(name);
  git(home, root, ["init", "-q"]);
  git(home, root, ["commit", "-q", "--allow-empty", "-m", "Start"], START - 100 * HOUR);
  return root;
}

export function commit(home: TempHome, root: string, time: number) {
  git(home, root, ["add", "-A"]);
  git(home, root, ["commit", "-q", "-m", "Change"], time);
}

/** A Claude Code call with no result yet, and the result that may follow it. */
export const call = (id: string, input: object, time: number) => ({
  type: "assistant",
  timestamp: new Date(time).toISOString(),
  message: { content: [{ type: "tool_use", id, name: "Edit", input }] },
});
export const result = (id: string, failed: boolean) => ({
  type: "user",
  message: { content: [{ type: "tool_result", tool_use_id: id, content: "over", is_error: failed }] },
});
