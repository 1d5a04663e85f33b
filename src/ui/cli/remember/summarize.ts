import { listSessions, parseFilter, sessionJson } from "../../../catalog/sessions";
import { hasWords, requireWords } from "../../../features/knowledge/judge/subjects";
import { hasFreshSummary, summarize as summarizeSessions } from "../../../features/knowledge/judge/summarize";
import { UsageError } from "../../../platform/errors";
import { defineCommand, jsonOption, judgeOption, yesOption } from "../command";
import { filterOptions, parseLimit } from "../filters";
import { print, printJson, tell } from "../output";
import { everySession, withCatalog } from "../sessions";
import { describeSession } from "../tidy/consent";
import { reportFailures, withJudge } from "./judge";

export const summarize = defineCommand({
  usage: "[REF...]",
  details:
    "The summary is kept in cw's data. cw search finds it, and cw show, the picker and the web page show it.\n" +
    "--recent asks only about sessions that have no summary, or have moved on since.",
  options: {
    recent: { value: "N", help: "the newest N sessions, or all" },
    ...filterOptions,
    ...judgeOption,
    ...jsonOption,
    ...yesOption,
  },
  examples: ["cw summarize 3", "cw summarize --recent 20 --tool codex"],
  run: ({ host, flags, words }) =>
    withCatalog(host, async (catalog) => {
      const limit = flags.recent === undefined ? undefined : parseLimit(flags.recent);
      if (flags.recent !== undefined && !limit)
        throw new UsageError(`--recent cannot be "${flags.recent}"`, "give a positive number, or all");
      if (Boolean(limit) === words.length > 0)
        throw new UsageError("name sessions by row or id, or give --recent N", "see cw summarize --help");
      const sessions = limit
        ? (await listSessions(catalog, { ...(await parseFilter(catalog, flags)), limit })).filter(hasWords)
        : await everySession(catalog, words);
      sessions.forEach(requireWords);
      const wanted = sessions.filter((session) => !limit || !hasFreshSummary(catalog, session));
      const outcomes =
        wanted.length > 0
          ? await withJudge(host, flags, "Summarizing", (judge) => summarizeSessions(catalog, judge, wanted))
          : [];
      for (const outcome of outcomes) outcome.item.summary = "result" in outcome ? outcome.result : undefined;
      const done = sessions.filter(({ summary }) => summary);
      if (flags.json) printJson(done.map(sessionJson));
      else if (sessions.length === 0) tell("No sessions match.");
      else for (const session of done) print(`${describeSession(session)}\n  ${session.summary}`);
      return reportFailures(outcomes, ({ tool, id }) => `${tool} ${id}`);
    }),
});
