import { parseFilter } from "../../../catalog/sessions";
import { extractMemories, pendingSessions } from "../../../features/knowledge/memory/extract";
import { dailyLimit } from "../../../features/knowledge/memory/status";
import { startUpkeep } from "../../../features/upkeep/background";
import { setSetting } from "../../../platform/config-edit";
import { CwError, UsageError } from "../../../platform/errors";
import { plural } from "../../../platform/format";
import { defineCommand, jsonOption, judgeOption, yesOption } from "../command";
import { filterOptions, limitFrom } from "../filters";
import { print, printJson, tell } from "../output";
import { reportFailures, requireJudges, withJudge } from "../remember/judge";
import { findSession, withCatalog } from "../sessions";
import { confirm, confirmOrStop, question } from "../words";

/** Each session costs a model call, so a run that would make more than this asks first. */
const UNASKED_SESSIONS = 10;

export const extract = defineCommand({
  details:
    "A judge reads each session, masked, and states what is worth remembering. By default it takes the\n" +
    `sessions that are new or have grown since they were last read. It asks before more than ${UNASKED_SESSIONS}.`,
  options: {
    session: { value: "REF", help: "this session, read before or not" },
    all: { help: "also those that were read before" },
    ...filterOptions,
    limit: { value: "N", help: "only the newest N" },
    ...judgeOption,
    ...yesOption,
    ...jsonOption,
  },
  examples: ["cw memory extract --cwd", "cw memory extract --tool codex --since 2w", "cw memory extract --session 3"],
  run: ({ host, flags }) =>
    withCatalog(host, async (catalog) => {
      const wanted = { ...(await parseFilter(catalog, flags)), limit: limitFrom(flags) };
      const named = flags.session === undefined ? undefined : await findSession(catalog, { ref: flags.session });
      const sessions = named ? [named] : await pendingSessions(catalog, wanted, flags.all);
      if (sessions.length === 0) {
        tell("No session is waiting to be read; --all reads them again.");
        if (flags.json) printJson([]);
        return 0;
      }
      const asked = await question("extract", { count: sessions.length });
      if (!(await confirm(asked, flags.yes || sessions.length <= UNASKED_SESSIONS)))
        throw new CwError("nothing was sent", "--limit and --since choose fewer");
      const outcomes = await withJudge(host, flags, "Extracting", (judge) => extractMemories(catalog, judge, sessions));
      const read = outcomes.flatMap((one) =>
        "result" in one ? [{ tool: one.item.tool, id: one.item.id, ...one.result }] : [],
      );
      const sum = (count: "added" | "confirmed"): number => read.reduce((total, one) => total + one[count], 0);
      if (flags.json) printJson(read);
      else
        print(`Read ${plural(read.length, "session")}. Memories: ${sum("added")} new, ${sum("confirmed")} confirmed.`);
      return reportFailures(outcomes, ({ tool, id }) => `${tool} ${id}`);
    }),
});

export const enable = defineCommand({
  details:
    "Whenever a hook fires or an agent starts cw mcp, your judges then read the past week's finished sessions, those\n" +
    "of agents without hooks included.",
  options: { "daily-limit": { value: "N", help: "at most N sessions a day" }, ...yesOption },
  examples: ["cw memory enable", "cw memory enable --daily-limit 5"],
  async run({ host, flags }) {
    const typed = flags["daily-limit"];
    const limit = typed === undefined ? dailyLimit(host) : Number(typed);
    if (!Number.isInteger(limit) || limit < 1)
      throw new UsageError(`--daily-limit cannot be "${typed}"`, "give a positive number");
    const judges = (await requireJudges(host)).map(({ name }) => name).join(" / ");
    const asked = await question("extractDaily", { count: limit, judges });
    await confirmOrStop(asked, flags.yes);
    if (typed !== undefined) setSetting(host.configFile, "memory.dailyLimit", limit);
    setSetting(host.configFile, "memory.background", true);
    startUpkeep(host);
    print(
      `Background extraction is on, for up to ${plural(limit, "session")} a day. It runs in agents that cw setup has set up.`,
    );
  },
});

export const disable = defineCommand({
  options: yesOption,
  examples: ["cw memory disable"],
  async run({ host }) {
    if (host.config.memory?.background) setSetting(host.configFile, "memory.background", false);
    print("Background extraction is off. The memories stay; cw memory forget erases them.");
  },
});
