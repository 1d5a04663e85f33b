import { parseTools } from "../../../catalog/sessions";
import type { Part } from "../../../features/context/setup/additions";
import {
  needsAdding,
  needsRemoving,
  type PartReport,
  setUp,
  uninstall as takeBack,
  toolsWithSetup,
} from "../../../features/context/setup/setup";
import { startUpkeep } from "../../../features/upkeep/background";
import { ownBinary } from "../../../features/upkeep/install/launchers";
import { CwError, UsageError } from "../../../platform/errors";
import type { Host } from "../../../platform/host";
import { type Command, defineCommand, type Flags, jsonOption, yesOption } from "../command";
import { toolOption } from "../filters";
import { print, printJson, tell, warn } from "../output";
import { confirmOrStop, question } from "../words";
import { changeTable, remarks } from "./setup-report";

const changeOptions = { "dry-run": { help: "show the changes, and make none" }, ...yesOption, ...jsonOption } as const;

interface Direction {
  apply: typeof setUp;
  affects(state: PartReport["state"]): boolean;
  verb(report: PartReport): string;
  nothingToDo: string;
  done: string;
  /** The result ends the `done` message. */
  afterwards?(host: Host): string;
}

const ADDING: Direction = {
  apply: setUp,
  affects: needsAdding,
  verb: ({ state }) => (state === "outdated" ? "update" : "add"),
  nothingToDo: "There is nothing to add.",
  done: "Done; cw uninstall takes it back. It applies to new sessions.",
  // The first briefing is drawn from the archive.
  afterwards: (host) =>
    startUpkeep(host) ? "Past ones are being indexed in the background." : "cw index adds past ones.",
};

const REMOVING: Direction = {
  apply: takeBack,
  affects: needsRemoving,
  verb: () => "remove",
  nothingToDo: "There is nothing to take back.",
  done: "Done. cw itself, its archive and its memories are as they were.",
};

async function change(
  direction: Direction,
  host: Host,
  flags: Flags<typeof changeOptions>,
  scope: { tools?: string[]; parts?: Part[] },
): Promise<number> {
  const request = { ...scope, binary: ownBinary() };
  let reports = await direction.apply(host, request);
  if (reports.length === 0 && direction === ADDING)
    throw new CwError("no agent that cw can set up is installed", `--tool names one of ${toolsWithSetup().join(", ")}`);
  const changes = reports.filter(({ state }) => direction.affects(state));
  const show = flags.json ? tell : print;
  show(changes.length > 0 ? changeTable(host, changes, direction.verb) : direction.nothingToDo);
  if (changes.length > 0 && !flags["dry-run"]) {
    await confirmOrStop(await question("makeChanges"), flags.yes);
    reports = await direction.apply(host, request, true);
    const done = [direction.done, direction.afterwards?.(host) ?? []].flat().join(" ");
    if (reports.some(({ state }) => direction.affects(state))) show(done);
  }
  if (flags.json) printJson(reports);
  for (const remark of remarks(host, reports)) warn(remark);
  return reports.some(({ state }) => state === "unreadable") ? 1 : 0;
}

export const setup = defineCommand({
  details:
    "It finds the installed agents, shows what it would change in their settings, and asks. Comments and other\n" +
    "programs' entries are kept, and a second run changes nothing.",
  options: { ...toolOption, ...changeOptions },
  ownHomeOnly: true,
  examples: ["cw setup", "cw setup --tool claude --dry-run"],
  run: ({ host, flags }) => change(ADDING, host, flags, { tools: parseTools(flags.tool) }),
});

export const uninstall = defineCommand({
  leavesNoProcess: true,
  details: "It removes the MCP entries, hooks, skills and instructions. cw itself and its data stay.",
  options: { ...toolOption, ...changeOptions },
  ownHomeOnly: true,
  examples: ["cw uninstall", "cw uninstall --tool codex -y"],
  run: ({ host, flags }) => change(REMOVING, host, flags, { tools: parseTools(flags.tool) }),
});

function hooksCommand(direction: Direction, example: string): Command<typeof changeOptions> {
  return defineCommand({
    usage: "TOOL...",
    options: changeOptions,
    examples: [example],
    run({ host, flags, words }) {
      if (words.length === 0) throw new UsageError("which agent?", `name it, as in ${example}`);
      return change(direction, host, flags, { tools: parseTools(words), parts: ["hooks"] });
    },
  });
}

export const installHooks = hooksCommand(ADDING, "cw hooks install claude");
export const uninstallHooks = hooksCommand(REMOVING, "cw hooks uninstall claude");
