// `--dry-run` says what a handoff would do, and what it would carry.
import type { Catalog } from "../../../catalog/catalog";
import type { Part } from "../../../features/continue/budget";
import type { ImageOmission } from "../../../features/continue/carried-images";
import { type Handoff, planSeed, previewHandoff } from "../../../features/continue/handoff";
import type { Manifest } from "../../../features/continue/manifest";
import { plural } from "../../../platform/format";
import { imageNotes } from "../../../session/images";
import { oneLine, sanitize } from "../../../session/text";
import { alignColumns } from "../../display/columns";
import { print, printJson } from "../output";
import { planJson, printPlan } from "./run-plan";

const PART_NAMES: Partial<Record<Part, string>> = {
  words: "Your words and answers",
  plan: "The plan",
  state: "The state of the work",
  recap: "Recaps",
  findings: "Subagents' findings",
  replies: "Replies",
  tools: "Tool calls and results",
};

const OMISSIONS: Record<ImageOmission, string> = {
  target: "cw cannot give this agent an image",
  format: "not every model takes its format",
  size: "a request could not hold it",
  missing: "its data is not on this machine",
  budget: "the budget has no room for it",
};

function contentLines({ parts, images }: Manifest): string[] {
  const counts = Object.entries(parts);
  const rows = counts.map(([part, { whole, shortened, leftOut }]) => {
    const amounts = [
      whole && `${whole} whole`,
      shortened && `${shortened} shortened`,
      leftOut && `${leftOut} left out`,
    ];
    return [`  ${PART_NAMES[part as Part]}`, amounts.filter(Boolean).join(", ")];
  });
  const imageRows = images.map(({ leftOut, ...mark }) => [
    `  ${imageNotes([mark]).join().slice(1, -1)}`,
    leftOut ? `left out: ${OMISSIONS[leftOut]}` : "carried",
  ]);
  const isCut = counts.some(([, { shortened, leftOut }]) => shortened + leftOut > 0);
  return [alignColumns([...rows, ...imageRows]), ...(isCut ? ["  A larger --budget carries more."] : [])];
}

function stateLines({ ending, files, failing, todos, branch, uncommitted }: Manifest["state"]): string[] {
  const checkout = branch ? [`${plural(uncommitted.length, "uncommitted file")} on ${branch}`] : [];
  return [
    `Tell it the state of the work: ${[`${plural(files.length, "file")} edited`, plural(todos.length, "open to-do"), ...checkout].join(", ")}`,
    ...failing.map((command) => `  Still failing: ${oneLine(command, 100)}`),
    `  ${ending}`,
  ];
}

export async function reportHandoff(catalog: Catalog, handoff: Handoff, json: boolean | undefined): Promise<void> {
  const { source, target, via, cwd, budget, exportPath } = handoff;
  const { root, ...manifest } = await previewHandoff(catalog, handoff);
  const seed = via === "prompt" ? planSeed(catalog.host, handoff) : undefined;
  if (json) {
    const route = { from: { tool: source.tool, id: source.id }, to: target.name, via, cwd, root };
    return printJson({ ...route, export: exportPath, budget, ...manifest, launch: seed ? planJson(seed) : null });
  }
  const { continues, messages, tokens } = manifest;
  const size = `${plural(messages, "message")}, about ${tokens} tokens`;
  const writing = continues
    ? `Copy the records of ${continues.tool} ${continues.id} under ${root}, and add what happened since in ${size}`
    : `Write a native session of ${size}, under ${root}`;
  const lines = [
    `Hand ${source.tool} ${source.id} to ${target.name}, in ${cwd}`,
    `Export the conversation${seed ? ", without any images," : ""} to ${exportPath}`,
    ...(seed ? [] : [writing, ...contentLines(manifest)]),
    ...stateLines(manifest.state),
  ];
  print(sanitize(lines.join("\n")));
  if (seed?.approvesAll) print("If you agree, run this with every tool approved:");
  if (seed) printPlan(seed);
  if (!seed || seed.headless) print(seed ? "Resume the session that it saves" : "Resume it");
}
