import type { Part } from "../../../features/context/setup/additions";
import type { PartReport } from "../../../features/context/setup/setup";
import { type Host, tildePath } from "../../../platform/host";
import { alignColumns } from "../../display/columns";

const PART_NAMES: Record<Part, string> = {
  mcp: "MCP server",
  hooks: "hooks",
  skill: "skill",
  instructions: "instructions",
};

export function changeTable(host: Host, reports: PartReport[], verb: (report: PartReport) => string): string {
  return alignColumns(
    reports.map((report) => [report.tool, `${verb(report)} ${PART_NAMES[report.part]}`, tildePath(host, report.file)]),
  );
}

/** Gives what the user has to know or do, each said once. */
export function remarks(host: Host, reports: PartReport[]): string[] {
  const lines = reports.flatMap(({ tool, part, file, state, note }) => {
    const taken = `${tildePath(host, file)} has its own ${PART_NAMES[part]} under cw's name, which is left alone`;
    const remark = state === "taken" ? taken : note;
    return remark ? [`${tool}: ${remark}`] : [];
  });
  return [...new Set(lines)];
}

export function setupSummary(host: Host, reports: PartReport[]): string[] {
  const byTool = [...Map.groupBy(reports, ({ tool }) => tool)];
  const untouched = byTool.filter(([, parts]) => parts.every(({ state }) => state === "missing"));
  const lines = byTool
    .filter((entry) => !untouched.includes(entry))
    .flatMap(([tool, parts]) => {
      const states = parts.map(({ part, state }) => `${PART_NAMES[part]} ${state === "current" ? "ok" : state}`);
      const advice = parts.some(({ state }) => state === "outdated") ? "; run cw setup" : "";
      const present = parts.filter(({ state }) => state !== "missing");
      return [`Setup of ${tool}: ${states.join(", ")}${advice}`, ...remarks(host, present)];
    });
  const names = untouched.map(([tool]) => tool).join(", ");
  return names ? [...lines, `Not set up: ${names} (cw setup gives them the MCP server and hooks)`] : lines;
}
