import type { Catalog } from "../../../catalog/catalog";
import { saveListing } from "../../../catalog/sessions";
import type { Evidence } from "../../../features/insight/provenance/attribution";
import { type BlameRun, blameFile, blameRunJson, parseLineRange } from "../../../features/insight/provenance/blame";
import { formatDay, plural } from "../../../platform/format";
import type { Session } from "../../../session/model";
import { palette, toolColor } from "../../display/colors";
import { padEnd, padStart, widest } from "../../display/columns";
import { defineCommand, homeOption, jsonOption } from "../command";
import { printJson, tell } from "../output";
import { page } from "../pager";
import { withCatalog } from "../sessions";
import { sessionTable } from "../table";
import { onlyPath } from "./trace";

const DOUBTS: Record<Evidence, string> = {
  text: "the text fits, but may not be this session's own",
  fragment: "only part of the line fits",
  time: "only the time fits",
};

/** Gives sessions by key, in the order that they first appear, which is how they are numbered. */
function sessionsOf(runs: BlameRun[]): Map<string, Session> {
  const sessions = [...runs.flatMap((run) => run.session ?? []), ...runs.flatMap((run) => run.rivals)];
  return new Map(sessions.map((session) => [session.key, session]));
}

function share(runs: BlameRun[], { key }: Session, rowOf: (session: Session) => number): string {
  const own = runs.filter((run) => run.session?.key === key);
  const count = (some: BlameRun[]): number => some.reduce((sum, run) => sum + run.lines.length, 0);
  const doubts = Map.groupBy(
    own.filter((run) => !run.sure),
    ({ evidence, rivals }) =>
      evidence === "text" && rivals.length > 0
        ? `row ${rivals.map(rowOf).join(", ")} wrote the same text`
        : DOUBTS[evidence as Evidence],
  );
  if (own.length === 0) return "fits some of the unsure lines too";
  return [plural(count(own), "line"), ...[...doubts].map(([why, some]) => `${count(some)} unsure (?): ${why}`)].join(
    "; ",
  );
}

async function render(catalog: Catalog, runs: BlameRun[], rowOf: (session: Session) => number): Promise<string[]> {
  const colors = await palette(catalog.host);
  const labels = runs.map(({ session, sure }) =>
    session ? `${rowOf(session)}${sure ? " " : "?"} ${session.tool}` : "-",
  );
  const [labelWidth, numberWidth] = [widest(labels), String(runs.at(-1)?.to).length];
  const code = runs.flatMap(({ from, lines, commit, session }, at) => {
    const label = padEnd(labels[at] as string, labelWidth);
    const when = commit ? `${commit.id.slice(0, 8)} ${formatDay(commit.authored)}` : "not committed";
    const margin = `${session ? toolColor(colors, session.tool)(label) : colors.dim(label)}  ${colors.dim(padEnd(when, 19))}`;
    return lines.map((line, index) => `${margin}  ${colors.dim(padStart(`${from + index}`, numberWidth))}  ${line}`);
  });
  const rows = [...sessionsOf(runs).values()].map((session) => ({
    session,
    detail: colors.dim(share(runs, session, rowOf)),
  }));
  return rows.length > 0 ? [...(await sessionTable(catalog, rows)), "", ...code] : code;
}

export const blame = defineCommand({
  usage: "PATH",
  details:
    "Each line gets its commit from git, and its session from the text and time of the sessions' edits.\n" +
    "? marks a line that cw is unsure of, and - one that no session accounts for. Rows are numbered for `cw N`.",
  options: {
    lines: { short: "L", value: "A,B", help: "only lines A to B; A,+N for N lines" },
    ...homeOption,
    ...jsonOption,
  },
  examples: ["cw blame src/lock.ts", "cw blame src/lock.ts -L 40,60"],
  run: ({ host, flags, words }) =>
    withCatalog(
      host,
      async (catalog) => {
        const lines = flags.lines === undefined ? undefined : parseLineRange(flags.lines);
        const { runs } = await blameFile(catalog, onlyPath(words), { lines });
        const keys = [...sessionsOf(runs).keys()];
        const rowOf = ({ key }: Session): number => keys.indexOf(key) + 1;
        saveListing(host, [...sessionsOf(runs).values()]);
        if (flags.json)
          printJson(runs.map((run) => ({ row: run.session && rowOf(run.session), ...blameRunJson(run) })));
        else {
          await page(host, await render(catalog, runs, rowOf));
          if (keys.length === 0) tell("No session's edits account for these lines.");
        }
      },
      "Indexing",
    ),
});
