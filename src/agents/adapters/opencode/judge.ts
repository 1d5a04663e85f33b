import { CwError } from "../../../platform/errors";
import { JUDGE_ROLE, type JudgeCall, type JudgePlan } from "../../kit/judging";
import { installedTable } from "./program";

const AGENT = "cw-judge";

/** The judge is an agent of cw's own, since permissions that the user gave the default one would beat a denial. */
export async function judgeWithOpenCode({ host }: JudgeCall): Promise<JudgePlan> {
  if ((await installedTable(host)) === "session_v2") throw new CwError("OpenCode 2 cannot be run without tools");
  const config = {
    ...(Bun.JSONC.parse(host.env.OPENCODE_CONFIG_CONTENT || "{}") as object),
    share: "disabled",
    snapshot: false,
    agent: { [AGENT]: { mode: "primary", prompt: JUDGE_ROLE, permission: { "*": "deny" } } },
  };
  return {
    // Given a title, OpenCode makes no second request for one.
    argv: ["opencode", "run", "--pure", "--agent", AGENT, "--title", AGENT],
    env: {
      OPENCODE_DB: ":memory:",
      OPENCODE_PERMISSION: '{"*":"deny"}',
      OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
    },
  };
}
