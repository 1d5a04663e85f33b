import type { Part } from "../../../catalog/search";
import { PARTS, search as searchSessions } from "../../../catalog/search";
import { hitJson, parseFilter, saveListing } from "../../../catalog/sessions";
import { UsageError } from "../../../platform/errors";
import { isTerminal } from "../../../platform/terminal";
import { highlight, palette } from "../../display/colors";
import { defineCommand, jsonOption, judgeOption } from "../command";
import { filterOptions, limitFrom, limitOption } from "../filters";
import { print, printJson, tell } from "../output";
import { withCatalog } from "../sessions";
import { sessionTable } from "../table";
import { userWords } from "../words";

const DEFAULT_HITS = 10;

function partFrom(typed: string | undefined): Part | undefined {
  const part = PARTS.find((name) => name === typed);
  if (typed !== undefined && !part)
    throw new UsageError(`--in cannot be "${typed}"`, `give one of ${PARTS.join(", ")}`);
  return part;
}

export const search = defineCommand({
  usage: "TEXT",
  details:
    "The sessions that TEXT is most about come first. Word forms, typos and missing words are forgiven, and a date in\n" +
    "TEXT favours that time. Every session that holds TEXT as typed is among the hits. Rows are numbered for `cw N`.\n" +
    "Then, on a terminal with judges chosen, or with --judge, come the sessions that a judge finds to be on the topic.",
  options: {
    ...filterOptions,
    ...limitOption,
    all: { help: `every hit, not only the top ${DEFAULT_HITS}` },
    exact: { help: "only sessions that hold TEXT as typed, newest first" },
    in: { value: "PART", help: `look only in ${PARTS.join(", ")}` },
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
      return (await import("../provenance/trace")).trace.run({ host, flags, words: [file] }, router);
    const wording = await userWords();
    const text = wording.strings.listing;
    return withCatalog(
      host,
      async (catalog) => {
        const limit = limitFrom(flags) ?? (flags.all ? Number.POSITIVE_INFINITY : DEFAULT_HITS);
        const filter = parseFilter(host, flags);
        if (file !== undefined)
          filter.keys = await (await import("../../../features/insight/provenance/trace")).keysThatEdited(
            catalog,
            file,
            { hidden },
          );
        const request = { ...filter, hidden, limit, exact: flags.exact, in: partFrom(flags.in) };
        const find = flags.machines
          ? (await import("../../../features/machines/search")).searchMachines
          : searchSessions;
        const asksJudge =
          !flags.local && (flags.judge !== undefined || (host.config.judges?.length && !flags.json && isTerminal(1)));
        const semantic = asksJudge ? (await import("../remember/semantic")).semanticSection(host, flags) : undefined;
        const { hits, limited } = await find(catalog, words.join(" "), request);
        saveListing(
          host,
          hits.map(({ session }) => session),
        );
        if (!flags.json && hits.length === 0) tell(semantic ? text.noWordMatch : text.noMatch);
        else if (!flags.json) {
          const colors = await palette(host);
          const rows = hits.map(({ session, match, snippet, highlights }, at) => ({
            session,
            heading: match === hits[at - 1]?.match ? undefined : text.sections[match],
            detail: highlight(snippet, highlights, colors, colors.dim),
          }));
          print((await sessionTable(catalog, rows)).join("\n"));
          if (limited) tell(wording.fill(text.limited, { limit }));
        }
        const all = [...hits, ...((await semantic?.(catalog, words.join(" "), request, hits)) ?? [])];
        if (flags.json) printJson(all.map((hit, at) => ({ row: at + 1, ...hitJson(hit) })));
        return all.length > 0 ? 0 : 1;
      },
      text.indexing,
    );
  },
});
