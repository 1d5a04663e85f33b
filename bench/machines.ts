// This times publishing, and ssh against a real sshd on loopback that serves the same sessions under another machine's
// name.
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { hasSshd, SshClient, startSilentHost, startSshd } from "../scripts/loopback-sshd";
import type { Timings } from "./timing";

type Env = Record<string, string | undefined>;

const RUNS = 7;
const TARGETS = 20;
const TIMEOUT_SECONDS = 5;
/** `STORES` are the folders that hold the benchmark's sessions. */
const STORES = [".claude", ".codex", ".kimi-code", ".codebuddy"];

/** Gives the least of several runs, in milliseconds. */
async function fastest(argv: string[], env: Env, runs = RUNS, before?: () => void): Promise<number> {
  let least = Number.POSITIVE_INFINITY;
  for (let run = 0; run < runs; run++) {
    before?.();
    const start = performance.now();
    const child = Bun.spawn(argv, { cwd: env.HOME, env, stdout: "ignore", stderr: "pipe" });
    if ((await child.exited) !== 0) throw new Error(`${argv.join(" ")} failed: ${await child.stderr.text()}`);
    least = Math.min(least, performance.now() - start);
  }
  return least;
}

/** Makes a home that shows another's stores, and has a machine id and caches of its own. */
function homeOver(stores: string, home: string): string {
  mkdirSync(home, { recursive: true });
  for (const name of STORES) symlinkSync(join(stores, name), join(home, name));
  return home;
}

async function timePublishing(binary: string, env: Env, scratch: string): Promise<Timings> {
  const publishing = { ...env, CROSSWEAVE_MACHINES_DIR: join(scratch, "machines") };
  mkdirSync(publishing.CROSSWEAVE_MACHINES_DIR);
  const publish = [binary, "machines", "--publish"];
  const invalidate = (): void => {
    rmSync(join(env.HOME ?? "", ".cache/crossweave/published.json"));
  };
  return {
    "cw, no sync directory": await fastest([binary], env),
    "cw machines --publish, nothing cached": await fastest(publish, publishing, 1),
    "cw machines --publish": await fastest(publish, publishing, RUNS, invalidate),
    "cw, index up to date": await fastest([binary], publishing),
    "cw piped, index to rebuild": await fastest([binary], publishing, RUNS, invalidate),
  };
}

async function timeSsh(binary: string, served: string, scratch: string, word: string): Promise<Timings> {
  const home = join(scratch, "asker");
  const client = new SshClient(join(scratch, "ssh"), join(home, "bin"));
  const env = { HOME: home, PATH: `${home}/bin:/usr/bin:/bin`, CW_BACKGROUND: "off" };
  mkdirSync(join(served, ".local/bin"), { recursive: true });
  symlinkSync(binary, join(served, ".local/bin/cw"));
  using sshd = await startSshd(client, {
    HOME: served,
    SHELL: "/bin/sh",
    CROSSWEAVE_MACHINE_NAME: "far",
    CW_BACKGROUND: "off",
  });
  using silent = startSilentHost();
  const aliases = Array.from({ length: TARGETS }, (_, at) => `far${at}`);
  for (const [at, alias] of aliases.entries()) client.addHost(alias, at === TARGETS - 1 ? silent.port : sshd.port);
  const list = [binary, "sessions", "--machines"];
  const forget = (): void => rmSync(join(home, ".cache/crossweave/machine-targets.json"));
  const impatient = { ...env, CROSSWEAVE_SSH_TIMEOUT: String(TIMEOUT_SECONDS) };
  return {
    "ssh true, the baseline": await fastest([join(home, "bin/ssh"), "far0", "true"], env),
    "cw sessions --machines": await fastest([...list, "far0"], env),
    "cw show, the newest remote row": await fastest([binary, "show", "1"], env),
    "cw search --machines": await fastest([binary, "search", "--machines", word], env),
    [`${TARGETS} new targets, one hanging, ${TIMEOUT_SECONDS} s timeout`]: await fastest(
      [...list, ...aliases],
      impatient,
      1,
      forget,
    ),
  };
}

/** `env.HOME` holds the sessions, some of which say `word`, and is not written to. */
export async function timeMachines(binary: string, env: Env, word = "the"): Promise<Timings> {
  const scratch = mkdtempSync(join(tmpdir(), "cw-bench-machines-"));
  try {
    const home = homeOver(env.HOME ?? "", join(scratch, "home"));
    return {
      ...(await timePublishing(resolve(binary), { ...env, HOME: home }, scratch)),
      ...(hasSshd && (await timeSsh(resolve(binary), home, scratch, word))),
    };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
