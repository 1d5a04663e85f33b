// pi (checked against 1.11.0) keeps ~/.pi/agent/sessions/--<cwd>--/<time>_<id>.jsonl.
import { join } from "node:path";
import { readJsonIfValid } from "../../../platform/files";
import { expandPath, type Host } from "../../../platform/host";
import type { Agent } from "../../agent";
import { PI_JUDGE_FLAGS, piFamily } from "../../formats/pi";
import { integration } from "./integration";

const ROOT_VARIABLE = "PI_CODING_AGENT_SESSION_DIR";

function roots(host: Host): string[] {
  const folder = expandPath(host, host.env.PI_CODING_AGENT_DIR || join(host.home, ".pi", "agent"));
  const chosen = readJsonIfValid<{ sessionDir?: unknown }>(join(folder, "settings.json"))?.sessionDir;
  return [...(typeof chosen === "string" && chosen ? [expandPath(host, chosen)] : []), join(folder, "sessions")];
}

export const pi: Agent = {
  name: "pi",
  label: "pi",
  support: "verified",
  // cw's -y needs no flag here, because pi's tools never ask.
  ...piFamily("pi", ROOT_VARIABLE, []),
  roots,
  update: { argv: ["pi", "update"], retries: 2 },
  judge: () => ({ argv: ["pi", ...PI_JUDGE_FLAGS] }),
  integration,
  takesImages: () => true,
  write: async (...args) => (await import("../../formats/pi-write")).writePi(...args, ROOT_VARIABLE),
};
