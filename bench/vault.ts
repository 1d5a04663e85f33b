// This times what a large vault adds to a listing and to a launch.
import { mkdirSync, mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { noteText } from "../src/features/knowledge/notes/note";
import { pageText } from "../src/features/knowledge/wiki/page";
import type { Env } from "../src/platform/host";
import type { Session } from "../src/session/model";
import type { Timings } from "./timing";

const NOTES = 3000;
const PROJECTS = 60;
const PAGES = 40;
const SOURCES_PER_PAGE = 12;
const RUNS = 31;

const SECTIONS = ["Done", "Why", "Open"].map((heading) => ({
  heading,
  text: "- A line of the length that a judge writes, naming src/lock.ts and 握手.\n".repeat(4).trim(),
}));

function run(binary: string, args: string[], env: Env): { ms: number; stdout: string } {
  const start = performance.now();
  const { stdout, stderr, success } = Bun.spawnSync([binary, ...args], { env, cwd: env.HOME });
  if (!success) throw new Error(`cw ${args.join(" ")} failed: ${stderr}`);
  return { ms: performance.now() - start, stdout: stdout.toString() };
}

/** Every listed row has a note and a page, which is the most that a listing can have to read. */
function writeVault(vault: string, listed: Pick<Session, "tool" | "id">[]): void {
  const sessions = Array.from({ length: NOTES }, (_, at) => {
    const { tool, id } = listed[at] ?? { tool: "claude", id: crypto.randomUUID() };
    return {
      tool,
      id,
      title: `排查 the lock, part ${at}`,
      cwd: `/code/project-${at % PROJECTS}`,
      updated: Date.now() - at * 3600e3,
    } as Session;
  });
  const write = (folder: string, file: string, text: string): void => {
    mkdirSync(join(vault, folder), { recursive: true });
    writeFileSync(join(vault, folder, `${file}.md`), text);
  };
  for (const [at, session] of sessions.entries()) {
    const project = `project-${at % PROJECTS}`;
    write(
      project,
      `2026-11-02 ${session.title}`,
      noteText({ session, sections: SECTIONS, project, root: session.cwd }, undefined),
    );
  }
  for (let at = 0; at < PAGES; at++) {
    const sources = sessions.slice(at * SOURCES_PER_PAGE, (at + 1) * SOURCES_PER_PAGE).map((session) => ({ session }));
    const topic = `Topic ${at}`;
    write(
      "_wiki",
      topic,
      pageText({ topic, judge: "claude", built: Date.now(), sections: SECTIONS, sources }, undefined),
    );
  }
  // A folder that has only just changed is not yet trusted to the cache.
  for (const folder of readdirSync(vault)) utimesSync(join(vault, folder), 1e9, 1e9);
}

/** `env` is the whole environment of `binary`, and names the home. */
export function timeVault(binary: string, env: Env): Timings {
  const vault = mkdtempSync(join(tmpdir(), "cw-vault-"));
  try {
    writeVault(vault, JSON.parse(run(binary, ["sessions", "--json"], env).stdout));
    const withVault = { ...env, CW_VAULT: vault };
    const first = run(binary, [], withVault);
    if (!/✎|\[note\]/.test(first.stdout)) throw new Error("the listing has no marks");
    // The commands are run in turn, so that a busy moment slows all alike.
    const rounds = Array.from({ length: RUNS }, () => [
      run(binary, [], env).ms,
      run(binary, [], withVault).ms,
      run(binary, ["context", "/code/project-7"], withVault).ms,
    ]);
    const least = (column: number): number => Math.min(...rounds.map((round) => round[column] as number));
    return {
      "3,000 notes add to a warm listing": least(1) - least(0),
      "the first listing with them": first.ms,
      "cw context": least(2),
    };
  } finally {
    rmSync(vault, { recursive: true, force: true });
  }
}
