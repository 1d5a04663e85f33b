// This times the commands that are run less often, on the indexed corpus. It leaves one session forgotten.
import { join } from "node:path";
import { type Env, type Timings, timeCommand, timeOnce } from "./timing";

interface Listed {
  id: string;
  cwd: string;
}

export function timeCommands(binary: string, env: Env): Timings {
  const listing = Bun.spawnSync([binary, "sessions", "--tool", "claude", "--json"], { env, cwd: env.HOME });
  // The newest may have just had a turn added, and would count as running.
  const [, { id, cwd }, { id: other }] = JSON.parse(listing.stdout.toString()) as [Listed, Listed, Listed];
  const elsewhere = join(env.HOME as string, "bin");
  const repeated: Record<string, string[]> = {
    "cw --tool claude": ["--tool", "claude"],
    "cw list DIR": ["list", cwd],
    "cw full": ["full"],
    "cw show": ["show", id],
    "cw search --exact": ["search", "--exact", "permission denied"],
    "cw search, with a time": ["search", "the parser last month"],
    "cw resume --dry-run": ["resume", id, "--dry-run"],
    "cw handoff --dry-run": ["handoff", id, "kimi", "--dry-run"],
    "cw reopen --print": ["reopen", "--print"],
    "cw context": ["context", cwd],
    "cw load": ["load", cwd],
    "cw pin": ["pin", id],
    "cw unpin": ["unpin", id],
    "cw migrate --dry-run": ["migrate", cwd, elsewhere, "--dry-run"],
    "cw cleanup --dry-run": ["cleanup", "--dry-run"],
  };
  const once: Record<string, string[]> = {
    "cw delete": ["delete", id, "--yes"],
    "cw restore": ["restore", id],
    "cw forget": ["forget", other, "--yes"],
  };
  return Object.fromEntries([
    ...Object.entries(repeated).map(([name, args]) => [name, timeCommand([binary, ...args], env)]),
    ...Object.entries(once).map(([name, args]) => [name, timeOnce([binary, ...args], env).ms]),
  ]);
}
