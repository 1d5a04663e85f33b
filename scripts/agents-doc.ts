// Rewrites the tables in docs/agents.md from the registry: npm run docs:agents
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Agent } from "../src/agents/agent";
import { agents } from "../src/agents/registry";
import { parseLaunchFlags } from "../src/features/continue/launch-flags";
import { UsageError } from "../src/platform/errors";
import { bareHost, type Host, tildePath } from "../src/platform/host";
import { code, table } from "./markdown";

export const PAGE = join(import.meta.dir, "../docs/agents.md");

const FLAGS = ["-p PROMPT", "-c", "-m MODEL", "--add-dir DIR", "-y"];

const yes = (ability: unknown): string => (ability ? "yes" : "");

function supportTable(): string {
  return table(
    ["Tool", "Agent", "Run for real", "Start", "Resume", "Handoff into", "Rename", "Delete"],
    agents.map((agent) => [
      code(agent.name),
      agent.label,
      agent.support === "verified" ? "yes" : "no",
      yes(agent.launch),
      yes(agent.resume),
      agent.write ? "native" : agent.seed ? "by prompt" : "",
      agent.rename ? "native" : "in cw",
      yes(agent.files ?? agent.remover),
    ]),
  );
}

function storeTable(host: Host): string {
  const places = (agent: Agent): string[] => [
    ...[...new Set([...agent.roots(host), ...(agent.extraFolders?.(host) ?? [])])].map((root) =>
      code(tildePath(host, root)),
    ),
    ...(agent.projectFile ? [`${code(agent.projectFile)} in each project`] : []),
  ];
  return table(
    ["Tool", "Store", "Root variable"],
    agents.map((agent) => [code(agent.name), places(agent).join("<br>"), code(agent.rootVariable)]),
  );
}

async function launchCell(agent: Agent, typed: string, host: Host): Promise<string> {
  try {
    return code((await agent.launch?.(parseLaunchFlags(typed.split(" ")), host))?.argv.slice(1).join(" "));
  } catch (error) {
    if (error instanceof UsageError) return "refused";
    throw error;
  }
}

async function launchTable(host: Host): Promise<string> {
  const rows = agents
    .filter((agent) => agent.launch)
    .map(async (agent) => [
      code(agent.name),
      ...(await Promise.all(FLAGS.map((flag) => launchCell(agent, flag, host)))),
    ]);
  return table(["Tool", ...FLAGS.map(code)], await Promise.all(rows));
}

/** Gives the page with current tables. They are worked out in an empty Linux home, where each program is a stand-in. */
export async function currentPage(): Promise<string> {
  const home = mkdtempSync(join(tmpdir(), "cw-docs-"));
  try {
    for (const { program } of agents)
      if (program) writeFileSync(join(home, program), "#!/bin/sh\necho 1.0.0\n", { mode: 0o755 });
    const host: Host = { ...bareHost({ HOME: home, PATH: home }, home), platform: "linux" };
    const tables: Record<string, string> = {
      support: supportTable(),
      stores: storeTable(host),
      flags: await launchTable(host),
    };
    return readFileSync(PAGE, "utf8").replace(
      /(<!-- generated: (\w+) -->\n).*?(<!-- end -->)/gs,
      (_, start, name, end) => `${start}\n${tables[name]}\n\n${end}`,
    );
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

if (import.meta.main) writeFileSync(PAGE, await currentPage());
