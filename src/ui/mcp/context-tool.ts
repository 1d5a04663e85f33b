import { findGuardrails, PRECEDENCE } from "../../features/context/load/guardrails";
import { quoted } from "../../features/context/quote";
import { type Gist, gistOf } from "../../features/knowledge/memory/gist";
import { hotLines } from "../../features/knowledge/memory/recall";
import { projectContext as notesOn } from "../../features/knowledge/notes/context";
import { andMore } from "../../platform/format";
import { oneLine } from "../../session/text";
import { listInTime } from "./freshness";
import { lastWordsOf, sessionList } from "./session-tools";
import { defineTool, directoryFrom, limitInput, projectFrom, projectInput } from "./tool";

const MEMORY_BYTES = 3000;
const FILES_SHOWN = 8;

function detailsOf({ session, files, todos }: Gist): string[] {
  return [
    ...(session.lastPrompt && session.turns > 1 ? [`last prompt: ${session.lastPrompt}`] : []),
    ...lastWordsOf(session),
    ...(files.length > 0
      ? [`edited: ${oneLine(files.slice(-FILES_SHOWN).join(", "), 600)}${andMore(files.length - FILES_SHOWN)}`]
      : []),
    ...(todos.length > 0 ? [`to do: ${oneLine(todos.join(" "), 400)}`] : []),
  ];
}

export const projectContext = defineTool({
  name: "project-context",
  description:
    "What any coding agent recently did in this project, across its worktrees: sessions with their edited files and " +
    "open to-dos, notes, memories, and the names of its instruction files. Call it before picking up earlier work.",
  input: { project: projectInput, limit: limitInput(5) },
  async run(catalog, input) {
    const { host } = catalog;
    const [directory, project] = [directoryFrom(host, input.project), projectFrom(host, input.project)];
    const { items, caveat } = await listInTime(catalog, { project, limit: input.limit });
    const rows = [];
    for (const session of items) rows.push({ session, details: detailsOf(await gistOf(catalog, session)) });
    const rules = findGuardrails(directory).map(({ name }) => oneLine(name));
    const memories = hotLines(host, project, MEMORY_BYTES).join("\n");
    return [
      rules.length > 0 ? `Instruction files: ${rules.join(", ")}. ${PRECEDENCE}` : undefined,
      rows.length > 0 ? quoted("Recent sessions", sessionList(catalog, rows)) : "No session was found in this project.",
      memories && quoted("Memories", memories),
      notesOn(host, directory)?.markdown,
      caveat,
    ];
  },
});
