import { projectOf } from "../../catalog/sessions";
import { BRIEFING_BYTES, briefing, USUAL_THREADS } from "../../features/context/briefing/briefing";
import { currentThreads } from "../../features/context/briefing/current";
import { findGuardrails, PRECEDENCE } from "../../features/context/load/guardrails";
import { oneLine } from "../../session/text";
import { listInTime } from "./freshness";
import { defineTool, directoryFrom, limitInput, projectInput } from "./tool";

/** An agent that asks has more room than one that is told, and this much more for each session. */
const THREAD_BYTES = 800;

export const projectContext = defineTool({
  name: "project-context",
  description:
    "What any coding agent recently did in this project, across its worktrees: where each thread of work stands, its " +
    "open to-dos and edited files, notes, memories, and the names of the instruction files. Call it before picking " +
    "up earlier work.",
  input: { project: projectInput, limit: limitInput(USUAL_THREADS) },
  async run(catalog, { project: typed, limit }) {
    const { host } = catalog;
    const directory = await directoryFrom(catalog, typed);
    const project = projectOf(directory).root;
    const { items: threads, caveat } = await listInTime(catalog, (signal) =>
      currentThreads(catalog, { project, limit, signal }),
    );
    const { text, problems } = briefing(host, directory, { threads, bytes: BRIEFING_BYTES + limit * THREAD_BYTES });
    const rules = findGuardrails(directory).map(({ name }) => oneLine(name));
    return [
      text || "No earlier work was found in this project.",
      rules.length > 0 ? `Instruction files: ${rules.join(", ")}. ${PRECEDENCE}` : undefined,
      ...problems,
      caveat,
    ];
  },
});
