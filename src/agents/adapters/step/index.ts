// Step Code (known from its public source) keeps ~/.stepcode/agent/sessions, in pi's format.
import { join } from "node:path";
import { expandPath, type Host } from "../../../platform/host";
import { readFirstRecord } from "../../../platform/records";
import type { Agent } from "../../agent";
import { PI_JUDGE_FLAGS, parentIn, piFamily, readPi } from "../../formats/pi";
import { curlFailed } from "../../kit/arguments";

const YOLO = ["--approval-mode", "auto", "--non-interactive-approval", "allow"];
const RUN_ID = /^(?:subagent|workflow)-/;

function agentFolders(host: Host): string[] {
  const moved = host.env.STEP_CODING_AGENT_DIR;
  return moved
    ? [expandPath(host, moved)]
    : [".stepcode", ".step-harness"].map((name) => join(host.home, name, "agent"));
}

export const step: Agent = {
  name: "step",
  label: "Step Code",
  support: "documented",
  ...piFamily("step", "STEP_CODING_AGENT_SESSION_DIR", YOLO),
  roots: (host) => agentFolders(host).map((folder) => join(folder, "sessions")),
  parentOf: async ({ id, path }) => (RUN_ID.test(id) ? parentIn(await readFirstRecord(path)) : undefined),
  read(source, out) {
    if (RUN_ID.test(source.id)) out.facts.hidden = "subagent";
    return readPi(source, out);
  },
  update: { argv: ["step", "update"], retries: 0, failed: (output) => curlFailed(output, /installed StepCode/) },
  judge: () => ({ argv: ["step", ...PI_JUDGE_FLAGS, "--non-interactive-approval", "deny"] }),
};
