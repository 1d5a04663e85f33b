// GitHub Copilot CLI, checked against 1.0.102: ~/.copilot/session-state/<id>/events.jsonl and workspace.yaml.
import { join } from "node:path";
import { CwError } from "../../platform/errors";
import type { Session } from "../../session/model";
import type { Agent, LaunchFlags, LaunchPlan } from "../agent";
import { when } from "../arguments";
import { promptFlag, splitPrompt } from "../prompt-flag";
import { discoverCopilot, readCopilot, SESSIONS, sessionFolder } from "./read";

function launch(flags: LaunchFlags): LaunchPlan {
  const { prompt, others } = splitPrompt(flags);
  return {
    argv: [
      "copilot",
      // Without it, usage figures follow the answer.
      ...when(flags.print, "-s"),
      ...when(flags.continue, "--continue"),
      ...when(flags.model, "--model", flags.model),
      ...flags.addDirs.map((dir) => `--add-dir=${dir}`),
      ...when(flags.yolo, "--yolo"),
      ...promptFlag(flags.print ? "--prompt" : "--interactive", prompt),
      ...others,
    ],
  };
}

function resume({ id, source }: Session, prompt: string): LaunchPlan {
  if (source && !sessionFolder(source))
    throw new CwError("Copilot CLI no longer opens sessions of this age", `cw resume ${id} --cwd . continues it anew`);
  return { argv: ["copilot", `--resume=${id}`, ...promptFlag("--interactive", prompt)] };
}

export const copilot: Agent = {
  name: "copilot",
  label: "Copilot CLI",
  support: "verified",
  program: "copilot",
  roots: (host) => [join(host.home, ".copilot")],
  rootVariable: "COPILOT_HOME",
  transcriptFolder: SESSIONS,
  discover: discoverCopilot,
  read: readCopilot,
  launch,
  resume,
  picker: ["--resume"],
  update: { argv: ["copilot", "update"], retries: 2 },
  seed: (prompt) => ({ argv: ["copilot", ...promptFlag("--interactive", prompt)] }),
};
