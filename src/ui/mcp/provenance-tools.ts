import * as z from "zod";
import { quoted } from "../../features/context/quote";
import { type BlameRun, blameFile, parseLineRange } from "../../features/insight/provenance/blame";
import { traceFile } from "../../features/insight/provenance/trace";
import { formatAge, plural } from "../../platform/format";
import type { Session } from "../../session/model";
import { oneLine } from "../../session/text";
import { indexInTime } from "./freshness";
import { sessionList } from "./session-tools";
import { defineTool, limitInput } from "./tool";

const MAX_RUNS = 80;

export const traceFileTool = defineTool({
  name: "trace-file",
  description:
    "List the sessions that edited a file, or anything in a folder, in any worktree of its repository, the latest " +
    "first. Changes made by shell commands are not seen.",
  input: { path: z.string(), limit: limitInput(10) },
  async run(catalog, { path, limit }) {
    const { traces, caveat } = await indexInTime(catalog, (signal) => traceFile(catalog, path, { limit, signal }));
    const rows = traces.map(({ session, edits, added, removed, lastEdit, files }) => ({
      session,
      details: [
        `${plural(edits, "edit")}, +${added} -${removed}, last ${formatAge(lastEdit)}: ${oneLine(files.join(", "))}`,
      ],
    }));
    return [
      rows.length > 0 ? quoted("Sessions that edited it", sessionList(catalog, rows)) : "No session edited it.",
      caveat,
    ];
  },
});

/** Gives line numbers and no text, so that the agent's own rules on which files it may read still hold. */
function describeRun({ from, to, commit, sure, evidence, rivals }: BlameRun): string {
  const doubt = rivals.length > 0 ? "other sessions fit too" : `only the ${evidence} fits`;
  const origin = commit ? `${commit.id.slice(0, 8)} ${oneLine(commit.subject, 60)}` : "not committed";
  return `lines ${from === to ? from : `${from}-${to}`} (${origin})${sure ? "" : `; unsure: ${doubt}`}`;
}

export const blameFileTool = defineTool({
  name: "blame-file",
  description:
    "Say which sessions wrote a file's lines, by joining git blame to the text and time of their edits. " +
    "read-session then shows why.",
  input: {
    path: z.string(),
    lines: z.string().optional().describe("A range such as 40,60; by default the whole file"),
  },
  async run(catalog, { path, lines: range }) {
    const lines = range ? parseLineRange(range) : undefined;
    const { runs, caveat } = await indexInTime(catalog, (signal) => blameFile(catalog, path, { lines, signal }));
    const attributed = runs.filter((run) => run.session);
    if (attributed.length === 0) return ["No session's edits account for these lines.", caveat];
    const bySession = Map.groupBy(attributed.slice(0, MAX_RUNS), (run) => run.session as Session);
    const rows = [...bySession].map(([session, own]) => ({ session, details: own.map(describeRun) }));
    const next = attributed[MAX_RUNS];
    const rest = next
      ? `This stops before line ${next.from}; give lines for the rest.`
      : "No session accounts for any other line.";
    return [quoted("Sessions that wrote it", sessionList(catalog, rows)), rest, caveat];
  },
});
