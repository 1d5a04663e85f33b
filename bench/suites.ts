import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Env, type Timings, timeCommand, timeOnce } from "./timing";

/** A suite is given, in `env`, the home that holds the indexed corpus. */
type Suite = (binary: string, env: Env) => Promise<Timings>;

async function timeDatabaseStore(binary: string, corpusEnv: Env): Promise<Timings> {
  const env = { ...corpusEnv, HOME: mkdtempSync(join(tmpdir(), "cw-bench-")) };
  try {
    (await import("./opencode-store")).writeOpenCodeStore(env.HOME, 1e9);
    return {
      "cw on a 1 GB database, no cache": timeOnce([binary], env).ms,
      cw: timeCommand([binary], env),
      "cw index, from nothing": timeOnce([binary, "index"], env).ms,
      "cw search": timeCommand([binary, "search", "a-word-that-is-absent"], env),
    };
  } finally {
    rmSync(env.HOME, { recursive: true });
  }
}

/** `SUITES` are the timings beyond the everyday commands, which `--also` adds. */
export const SUITES: Record<string, Suite> = {
  picker: async (binary, env) => (await import("./picker")).timePicker(binary, env),
  web: async (binary, env) => (await import("./web")).timeWeb(binary, env),
  vault: async (binary, env) => (await import("./vault")).timeVault(binary, env),
  agents: async (binary, env) => (await import("./agents")).timeAgents(binary, env),
  provenance: async (binary, env) => (await import("./provenance")).timeProvenance(binary, env),
  machines: async (binary, env) => (await import("./machines")).timeMachines(binary, env),
  worktrees: async (binary) => (await import("./worktrees")).timeWorktrees(binary),
  opencode: timeDatabaseStore,
  commands: async (binary, env) => (await import("./commands")).timeCommands(binary, env),
};

/** These drive nothing that an earlier cw lacks, so the baseline takes them too. */
export const COMPARED_SUITES = ["picker", "agents"];
