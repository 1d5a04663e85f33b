import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import { listDir, writeAtomic } from "../../../platform/files";
import { SHORT_ID } from "../../formats/gemini";
import type { JudgeCall, JudgePlan } from "../../kit/judging";

const DENY_ALL = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n';

/** Gemini always saves. Its own --delete-session would take another start-up of several seconds. */
function removeSession({ root, cwd, id }: JudgeCall): void {
  for (const slug of listDir(join(root, "tmp")).filter((name) => name.startsWith(basename(cwd)))) {
    const project = join(root, "tmp", slug);
    const chats = listDir(join(project, "chats")).filter((name) => name.includes(`-${id.slice(0, SHORT_ID)}.json`));
    for (const path of [...chats.map((name) => join("chats", name)), join("logs", `session-${id}.jsonl`), id])
      rmSync(join(project, path), { recursive: true, force: true });
  }
}

export function judgeWithGemini(call: JudgeCall): JudgePlan {
  const policy = join(call.scratch, "deny.toml");
  writeAtomic(policy, DENY_ALL, { disposable: true });
  const withoutTools = ["--policy", policy, "-e", "none", "--allowed-mcp-server-names", "none"];
  return {
    argv: ["gemini", "--skip-trust", ...withoutTools, "--session-id", call.id],
    // Gemini writes the whole request to the temporary folder when a call fails.
    env: { TMPDIR: call.scratch, TEMP: call.scratch },
    cleanUp: () => removeSession(call),
  };
}
