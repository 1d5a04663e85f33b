// pi, checked against 1.11.0: ~/.pi/agent/sessions/--<cwd>--/<time>_<id>.jsonl.

import { join } from "node:path";
import { readJsonIfValid } from "../../../platform/files";
import { expandPath, type Host } from "../../../platform/host";
import type { Agent } from "../../agent";
import { discoverPiSessions, piFormat, piPromptArguments, piTidying, readPi } from "../../formats/pi";
import { appendSystemPrompt, refuseFlag, when } from "../../kit/arguments";
import { PI_JUDGE_FLAGS } from "../../kit/judging";

function roots(host: Host): string[] {
  const folder = expandPath(host, host.env.PI_CODING_AGENT_DIR || join(host.home, ".pi", "agent"));
  const chosen = readJsonIfValid<{ sessionDir?: unknown }>(join(folder, "settings.json"))?.sessionDir;
  return [...(typeof chosen === "string" && chosen ? [expandPath(host, chosen)] : []), join(folder, "sessions")];
}

export const pi: Agent = {
  name: "pi",
  label: "pi",
  support: "verified",
  program: "pi",
  roots,
  rootVariable: "PI_CODING_AGENT_SESSION_DIR",
  transcriptFolder: ".",
  discover: (scan) => discoverPiSessions(scan, scan.root),
  formats: [piFormat],
  read: readPi,
  launch(flags) {
    refuseFlag("pi", "--add-dir", flags.addDirs.length > 0, "leave it out, as pi's tools reach any folder");
    // -y needs no flag: its tools never ask.
    return {
      argv: [
        "pi",
        ...when(flags.print, "-p"),
        ...when(flags.continue, "-c"),
        ...when(flags.model, "--model", flags.model),
        ...flags.rest,
      ],
    };
  },
  // By id, from another directory, it would offer to fork instead.
  resume: (session, prompt) => ({
    argv: ["pi", "--session", session.source?.path ?? session.id, ...piPromptArguments(prompt)],
  }),
  picker: ["--resume"],
  update: { argv: ["pi", "update"], retries: 2 },
  instructions: appendSystemPrompt,
  judge: () => ({ argv: ["pi", ...PI_JUDGE_FLAGS] }),
  seed: (prompt) => ({ argv: ["pi", ...piPromptArguments(prompt)] }),
  integration: async (host) => (await import("./integration")).integration(host),
  write: async (...args) => (await import("../../formats/pi-write")).writePi(...args),
  ...piTidying,
};
