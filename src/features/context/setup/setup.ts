import { existsSync, rmdirSync } from "node:fs";
import { dirname, sep } from "node:path";
import type { Agent } from "../../../agents/agent";
import type { Integration } from "../../../agents/kit/integration";
import { agents, requireAgent } from "../../../agents/registry";
import { CwError, describeError } from "../../../platform/errors";
import { isDirectory, listDir } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import { findProgram } from "../../../platform/process";
import { buildInfo } from "../../upkeep/install/build-info";
import { ownBinary } from "../../upkeep/install/launchers";
import { type Addition, additionsFor, PARTS, type Part } from "./additions";
import { type AdditionState, AgentFile } from "./agent-file";
import { type Ledger, readLedger, samePlace, writeLedger } from "./ledger";

export interface SetupRequest {
  /** The default is every agent that is installed. */
  tools?: string[];
  parts?: readonly Part[];
  /** `binary` is the cw that the agents are to call. */
  binary: string;
}

/** A `PartReport` is one part of one agent's setup, as it was before any change. */
export interface PartReport {
  tool: string;
  part: Part;
  file: string;
  state: AdditionState | "unreadable";
  /** Why the file cannot be used, or what the user has still to do. */
  note?: string;
}

interface SetupTarget {
  agent: Agent;
  integration: Integration;
}

export function toolsWithSetup(): string[] {
  return agents.filter((agent) => agent.integration).map(({ name }) => name);
}

async function findTargets(host: Host, { tools, parts }: SetupRequest): Promise<SetupTarget[]> {
  const targets: SetupTarget[] = [];
  for (const agent of [...new Set(tools ?? toolsWithSetup())].map(requireAgent)) {
    const integration = agent.integration?.(host);
    if (!integration) {
      throw new CwError(
        `cw does not know where ${agent.label} keeps its settings`,
        "add cw mcp to it as an MCP server",
      );
    }
    if (tools && parts?.includes("hooks") && !integration.hooks)
      throw new CwError(`${agent.label} has no hooks`, `run cw setup --tool ${agent.name}`);
    const installed = existsSync(integration.folder) || findProgram(host, agent.program ?? agent.name);
    if (tools || installed) targets.push({ agent, integration });
  }
  return targets;
}

function wantedAdditions(host: Host, targets: SetupTarget[], { parts = PARTS, binary }: SetupRequest): Addition[] {
  return targets
    .flatMap(({ agent, integration }) => additionsFor(host, agent, integration, binary))
    .filter(({ part }) => parts.includes(part));
}

function reportsOf(additions: Addition[], stateOf: (addition: Addition) => PartReport["state"]): PartReport[] {
  return [...Map.groupBy(additions, ({ tool, part }) => `${tool} ${part}`).values()].map((group) => {
    const { tool, part, file } = group[0] as Addition;
    const [state = "missing", ...others] = new Set(group.map(stateOf));
    return { tool, part, file, state: others.length > 0 ? "outdated" : state };
  });
}

/**
 * Reads each file afresh, passes every addition to `change` with its state, and then the file to `finish`. A file that
 * cannot be used is reported and costs the others nothing.
 */
function visit(
  additions: Addition[],
  ledger: Ledger,
  change: (agentFile: AgentFile, addition: Addition, state: AdditionState) => void,
  finish?: (agentFile: AgentFile) => void,
): PartReport[] {
  return [...Map.groupBy(additions, ({ file }) => file)].flatMap(([file, group]) => {
    try {
      const agentFile = new AgentFile(file, new Set(ledger.found[file]), ledger.added);
      const states = new Map(group.map((addition) => [addition, agentFile.state(addition)]));
      for (const [addition, state] of states) change(agentFile, addition, state);
      finish?.(agentFile);
      return reportsOf(group, (addition) => states.get(addition) as AdditionState);
    } catch (error) {
      return reportsOf(group, () => "unreadable").map((report) => ({ ...report, note: describeError(error) }));
    }
  });
}

export function needsAdding(state: PartReport["state"]): boolean {
  return state === "missing" || state === "outdated";
}

export function needsRemoving(state: PartReport["state"]): boolean {
  return state === "current" || state === "outdated";
}

function missingAncestry(path: string): string[] {
  return existsSync(path) ? [] : [path, ...missingAncestry(dirname(path))];
}

function withApprovals(reports: PartReport[], targets: SetupTarget[]): PartReport[] {
  return reports.map((report) => {
    const approval = targets.find(({ agent }) => agent.name === report.tool)?.integration.hooks?.approval;
    if (report.part !== "hooks" || report.state === "unreadable" || !approval) return report;
    try {
      if (report.state === "current" && approval.given()) return report;
    } catch (error) {
      return { ...report, note: `cannot tell whether its hooks are approved (${describeError(error)})` };
    }
    return { ...report, note: `its hooks run only once you approve them: ${approval.how}` };
  });
}

/** Adds what is missing or out of date. Without `write` it does all but save, and so gives the plan. */
export async function setUp(host: Host, request: SetupRequest, write = false): Promise<PartReport[]> {
  const targets = await findTargets(host, request);
  const ledger = readLedger(host);
  const added: Addition[] = [];
  const add = (agentFile: AgentFile, addition: Addition, state: AdditionState): void => {
    if (!needsAdding(state)) return;
    agentFile.add(addition);
    added.push(addition);
  };
  const save = (agentFile: AgentFile): void => {
    if (!agentFile.changed) return;
    const own = added.filter(({ file }) => file === agentFile.file);
    ledger.added = [...ledger.added.filter((old) => !own.some((addition) => samePlace(old, addition))), ...own];
    ledger.created = [...new Set([...ledger.created, ...missingAncestry(agentFile.file)])];
    if (agentFile.found.size > 0) ledger.found[agentFile.file] = [...agentFile.found];
    // The ledger goes first: an entry for a change that was never made does no harm.
    writeLedger(host, ledger);
    agentFile.save();
  };
  return withApprovals(visit(wantedAdditions(host, targets, request), ledger, add, write ? save : undefined), targets);
}

/** Removes the folders that setup made for files that are now gone, unless something else has been put there. */
function removeEmptyFolders(ledger: Ledger): void {
  const holdsAddition = (path: string): boolean => ledger.added.some(({ file }) => (file + sep).startsWith(path + sep));
  for (const path of ledger.created.toSorted((a, b) => b.length - a.length)) {
    const isEmptyFolder = isDirectory(path) && listDir(path).length === 0;
    if (isEmptyFolder && !holdsAddition(path)) rmdirSync(path);
  }
  ledger.created = ledger.created.filter(existsSync);
}

/** Takes back what the ledger lists, under whichever profile it was added, and what is plainly cw's without it. */
export async function uninstall(host: Host, request: SetupRequest, write = false): Promise<PartReport[]> {
  const { tools, parts = PARTS } = request;
  const ledger = readLedger(host);
  const listed = ledger.added.filter(({ tool, part }) => (tools?.includes(tool) ?? true) && parts.includes(part));
  const unlisted = wantedAdditions(host, await findTargets(host, request), request).filter(
    (addition) => !listed.some((other) => samePlace(addition, other)),
  );
  const remove = (agentFile: AgentFile, addition: Addition, state: AdditionState): void => {
    if (needsRemoving(state)) agentFile.remove(addition);
  };
  const save = (agentFile: AgentFile): void => {
    const { file } = agentFile;
    const isOwnFile = [...listed, ...unlisted].some((addition) => addition.file === file && addition.kind === "file");
    if (agentFile.changed && agentFile.isBlank && (isOwnFile || ledger.created.includes(file))) agentFile.delete();
    else if (agentFile.changed) agentFile.save();
    ledger.added = ledger.added.filter((addition) => addition.file !== file || !listed.includes(addition));
    if (!ledger.added.some((addition) => addition.file === file)) delete ledger.found[file];
  };
  const reports = visit([...listed, ...unlisted], ledger, remove, write ? save : undefined);
  if (write) {
    removeEmptyFolders(ledger);
    writeLedger(host, ledger);
  }
  return reports;
}

/** Gives the state of each installed agent's setup, for cw doctor. A cw that runs from source has none. */
export async function checkSetup(host: Host, tools?: string[]): Promise<PartReport[]> {
  const reports = buildInfo.target ? await setUp(host, { binary: ownBinary() }) : [];
  return reports.filter(({ tool }) => tools?.includes(tool) ?? true);
}

/** Tells whether an agent's model gets the briefing: its start hook can give one, is in place and has been approved. */
export async function isBriefedByHook(host: Host, tool: string): Promise<boolean> {
  const integration = requireAgent(tool).integration?.(host);
  if (!integration?.hooks?.reply) return false;
  const reports = await setUp(host, { tools: [tool], parts: ["hooks"], binary: process.execPath });
  return reports.every(({ state, note }) => state === "current" && !note);
}
