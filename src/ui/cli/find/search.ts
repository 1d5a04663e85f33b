import { hitJson, parseFilter, saveHits } from "../../../catalog/sessions";
import { UsageError } from "../../../platform/errors";
import { isTerminal } from "../../../platform/terminal";
import { correctionsText } from "../../display/hits";
import { defineCommand, jsonOption, judgeOption } from "../command";
import { filterOptions, limitFrom, limitOption } from "../filters";
import { printJson, tell } from "../output";
import { withCatalog } from "../sessions";
import { userWords } from "../words";
import { printHits, searchInTime, strictnessFrom, strictnessOptions } from "./hits";

const DEFAULT_HITS = 10;

export const search = defineCommand({
  usage: "TEXT",
  details:
    "The sessions that TEXT is most about come first. Word forms, typos and missing words are forgiven, and a date in\n" +
    "TEXT favours that time. Every session that holds TEXT as typed is among the hits. `cw show N` opens a row at its hit.\n" +
    "Then, on a terminal with judges chosen, or with --judge, come the sessions that a judge finds to be on the topic.",
  options: {
    ...filterOptions,
    ...limitOption,
    all: { help: `every hit, not only the top ${DEFAULT_HITS}, and every session of a thread` },
    ...strictnessOptions,
    hidden: { help: "list subagent runs and reviews themselves" },
    file: { value: "PATH", help: "only sessions that edited this file, or any in this folder" },
    machines: { help: "search every known machine too" },
    local: { help: "do not ask a judge" },
    why: { help: "print each of the judge's reasons in full" },
    ...judgeOption,
    ...jsonOption,
  },
  examples: [
    'cw search "connection refused"',
    "cw search 握手 --tool claude --since 1w",
    "cw search timeout --file src/lock.ts",
    "cw search -- --force-with-lease",
  ],
  async run({ host, flags, words }, router) {
    const { file, hidden } = flags;
    if (file !== undefined && flags.machines)
      throw new UsageError("--file knows only this machine's edits", "leave out --machines");
    if (file !== undefined && words.length === 0)
      return (await import("../provenance/trace")).trace.run({ host, flags, words: [file], passed: [] }, router);
    const wording = await userWords();
    const text = wording.strings.listing;
    return withCatalog(
      host,
      async (catalog) => {
        const limit = limitFrom(flags) ?? (flags.all ? Number.POSITIVE_INFINITY : DEFAULT_HITS);
        const filter = await parseFilter(catalog, flags);
        if (file !== undefined)
          filter.keys = await (await import("../../../features/insight/provenance/trace")).keysThatEdited(
            catalog,
            file,
            { hidden },
          );
        const request = { ...filter, hidden, forTable: !flags.json && !flags.all, limit, ...strictnessFrom(flags) };
        const find = flags.machines ? (await import("../../../features/machines/search")).searchMachines : undefined;
        const judgesUnasked = host.config.judges?.length && !flags.json && !flags.exact && isTerminal(1);
        const asksJudge = !flags.local && (flags.judge !== undefined || judgesUnasked);
        const semantic = asksJudge ? (await import("../remember/semantic")).semanticSection(host, flags) : undefined;
        // The background process does not look in a home that only this command was given.
        const waits = flags.json || "home" in flags;
        const result = await searchInTime(catalog, words.join(" "), request, { waits, find });
        const { hits, limited, corrections } = result;
        if (flags.json) {
          saveHits(host, hits);
          if (corrections.length > 0) tell(correctionsText(corrections, wording));
        } else {
          await printHits(catalog, result, semantic ? text.noWordMatch : text.noMatch);
          if (limited) tell(wording.fill(text.limited, { limit }));
        }
        const all = [...hits, ...((await semantic?.(catalog, words.join(" "), request, result)) ?? [])];
        if (flags.json) printJson(all.map((hit, at) => ({ row: at + 1, ...hitJson(hit) })));
        return all.length > 0 ? 0 : 1;
      },
      text.indexing,
    );
  },
});
