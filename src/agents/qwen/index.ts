// Qwen Code, checked against 0.24.4: ~/.qwen/projects/<slug>/chats/<id>.jsonl.
import { join } from "node:path";
import { CwError } from "../../platform/errors";
import { expandPath } from "../../platform/host";
import type { Session } from "../../session/model";
import type { Agent, LaunchFlags, LaunchPlan } from "../agent";
import { when } from "../arguments";
import { promptFlag, splitPrompt } from "../prompt-flag";
import { discoverQwen, isArchived, isGeminiFormat, readQwen } from "./read";

function launch(flags: LaunchFlags): LaunchPlan {
  // A prompt given as a plain word would run once and exit.
  const { prompt, others } = splitPrompt(flags);
  return {
    argv: [
      "qwen",
      ...when(flags.continue, "-c"),
      ...when(flags.model, "-m", flags.model),
      ...when(flags.yolo, "-y"),
      ...promptFlag(flags.print ? "--prompt" : "--prompt-interactive", prompt),
      ...others,
      ...flags.addDirs.map((dir) => `--add-dir=${dir}`),
    ],
  };
}

function resume({ id, source }: Session, prompt: string): LaunchPlan {
  if (source && isGeminiFormat(source))
    throw new CwError("Qwen Code no longer opens sessions of this age", `cw resume ${id} --cwd . continues it anew`);
  if (source && isArchived(source))
    throw new CwError("Qwen Code does not open an archived session", `cw migrate ${id} DIR makes a copy that it opens`);
  return { argv: ["qwen", "--resume", id, ...promptFlag("--prompt-interactive", prompt)] };
}

export const qwen: Agent = {
  name: "qwen",
  label: "Qwen Code",
  support: "verified",
  program: "qwen",
  roots: (host) => [expandPath(host, host.env.QWEN_HOME || join(host.home, ".qwen"))],
  rootVariable: "QWEN_RUNTIME_DIR",
  transcriptFolder: "projects",
  discover: discoverQwen,
  read: readQwen,
  launch,
  resume,
  picker: ["--resume"],
  update: { argv: ["qwen", "update"], retries: 2 },
  seed: (prompt) => ({ argv: ["qwen", ...promptFlag("--prompt-interactive", prompt)] }),
};
