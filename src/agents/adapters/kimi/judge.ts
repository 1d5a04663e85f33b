import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import { listDir, readText, writeAtomic } from "../../../platform/files";
import { textOf } from "../../../session/text";
import { JUDGE_ROLE, type JudgeCall, type JudgePlan } from "../../kit/judging";

/** Hook output arrives under the assistant's role too, but earlier. */
function lastReply(stdout: string): string {
  const records = stdout.split("\n").flatMap((line) => (line.startsWith("{") ? Bun.JSONL.parse(line) : []));
  return textOf(
    (records as { role?: string; content?: unknown }[]).findLast(({ role }) => role === "assistant")?.content,
  );
}

/** A failed run never prints its session's id, so the session is known by the profile that it was bound to. */
function removeSession(root: string, cwd: string, profile: string): void {
  const sessions = join(root, "sessions");
  for (const workspace of listDir(sessions).filter((name) => name.startsWith(`wd_${basename(cwd)}_`))) {
    for (const id of listDir(join(sessions, workspace))) {
      const folder = join(sessions, workspace, id);
      if (readText(join(folder, "agents", "main", "wire.jsonl"))?.includes(profile))
        rmSync(folder, { recursive: true, force: true });
    }
  }
}

export function judgeWithKimi({ id, cwd, scratch, root }: JudgeCall): JudgePlan {
  const profile = `cw-judge-${id}`;
  const file = join(scratch, "judge.md");
  writeAtomic(file, `---\nname: ${profile}\ndescription: Answers one question\ntools: []\n---\n${JUDGE_ROLE}\n`, {
    disposable: true,
  });
  return {
    argv: ["kimi", "-p", "--stdin", "--agent-file", file, "--output-format", "stream-json"],
    answer: lastReply,
    cleanUp: () => removeSession(root, cwd, profile),
  };
}
