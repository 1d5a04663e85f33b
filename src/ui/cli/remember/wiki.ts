import type { Catalog } from "../../../catalog/catalog";
import { parseFilter } from "../../../catalog/sessions";
import { VaultContents } from "../../../features/knowledge/notes/contents";
import { requireVault } from "../../../features/knowledge/notes/vault";
import {
  buildPage,
  checkTopic,
  DEFAULT_SOURCES,
  findSources,
  MAX_SOURCES,
} from "../../../features/knowledge/wiki/build";
import { discoverTopics } from "../../../features/knowledge/wiki/discover";
import { listPages, type WikiPage } from "../../../features/knowledge/wiki/pages";
import { CwError, UsageError } from "../../../platform/errors";
import { formatAge, plural } from "../../../platform/format";
import { alignColumns } from "../../display/columns";
import { defineCommand, type Flags, jsonOption, judgeOption, vaultOption, yesOption } from "../command";
import { filterOptions, parseLimit } from "../filters";
import { print, printJson, tell } from "../output";
import { withCatalog } from "../sessions";
import { confirmOrStop, question } from "../words";
import { reportFailures, withJudge } from "./judge";

const options = {
  stale: { help: "list the pages whose sessions have moved on" },
  rebuild: { help: "rebuild those, at one judge call each" },
  discover: { help: "propose topics from the vault's notes, and build them" },
  max: { value: "N", help: `at most N sessions in a page; ${DEFAULT_SOURCES} by default` },
  ...filterOptions,
  ...vaultOption,
  ...judgeOption,
  ...jsonOption,
  ...yesOption,
} as const;

type WikiFlags = Flags<typeof options>;

function maxSources({ max }: WikiFlags, fallback: number): number {
  const count = max === undefined ? fallback : parseLimit(max);
  if (count && count <= MAX_SOURCES) return count;
  throw new UsageError(`--max cannot be "${max}"`, `give a number from 1 to ${MAX_SOURCES}`);
}

function printPages(pages: WikiPage[], flags: WikiFlags): void {
  if (flags.json) {
    printJson(
      pages.map(({ topic, path, built, sources, stale }) => ({
        topic,
        path,
        built: new Date(built).toISOString(),
        sources,
        stale,
      })),
    );
  } else if (pages.length === 0)
    tell(flags.stale || flags.rebuild ? "No page is stale." : "There are no pages yet; cw wiki TOPIC writes one.");
  else {
    const rows = pages.map(({ topic, sources, built, stale }) => [
      topic,
      plural(sources.length, "source"),
      formatAge(built),
      stale ? "stale" : "",
    ]);
    print(alignColumns(rows));
  }
}

async function buildTopics(catalog: Catalog, vault: string, topics: string[], flags: WikiFlags): Promise<number> {
  const [filter, max] = [await parseFilter(catalog, flags), maxSources(flags, DEFAULT_SOURCES)];
  // A first indexing is long, and has a progress bar of its own.
  await catalog.refresh();
  return withJudge(catalog.host, flags, "Writing pages", async (judge, report) => {
    const outcomes = await judge.each(topics, async (topic) =>
      report(
        await buildPage(catalog, judge, vault, topic, await findSources(catalog, judge, vault, topic, filter, max)),
      ),
    );
    return reportFailures(outcomes, (topic) => topic);
  });
}

async function rebuild(catalog: Catalog, vault: string, stale: WikiPage[], flags: WikiFlags): Promise<number> {
  const max = maxSources(flags, MAX_SOURCES);
  for (const { topic } of stale) tell(`  ${topic}`);
  await confirmOrStop(await question("rebuildPages", { count: stale.length }), flags.yes, "nothing was written");
  return withJudge(catalog.host, flags, "Writing pages", async (judge, report) => {
    const outcomes = await judge.each(stale, async ({ topic, sessions }) =>
      report(await buildPage(catalog, judge, vault, topic, sessions.slice(0, max))),
    );
    return reportFailures(outcomes, ({ topic }) => topic);
  });
}

async function discover(catalog: Catalog, vault: string, flags: WikiFlags): Promise<number> {
  const contents = new VaultContents(catalog.host, vault);
  if (contents.notes().length === 0)
    throw new CwError("the vault has no notes to find topics in", "run cw note --all first");
  const proposals = await withJudge(catalog.host, flags, "Looking for topics", (judge) =>
    discoverTopics(judge, contents),
  );
  if (flags.json) printJson(proposals);
  else if (proposals.length === 0) tell("The notes suggest no topic that has no page.");
  else {
    print(alignColumns(proposals.map(({ topic, why }) => [topic, why])));
    await confirmOrStop(await question("buildPages", { count: proposals.length }), flags.yes, "nothing was written");
    return buildTopics(
      catalog,
      vault,
      proposals.map(({ topic }) => topic),
      flags,
    );
  }
  return 0;
}

export const wiki = defineCommand({
  usage: "[TOPIC]",
  details:
    "With a topic it writes that page, or writes it again; what you add under the marker at its end is kept.\n" +
    "With none it lists the pages. --json lists pages, or --discover's topics, and writes nothing.",
  options,
  examples: ['cw wiki "rate limiting"', "cw wiki", "cw wiki --rebuild -y", "cw wiki --discover"],
  run: ({ host, flags, words }) =>
    withCatalog(host, async (catalog) => {
      if ([words.length > 0, flags.stale || flags.rebuild, flags.discover].filter(Boolean).length > 1)
        throw new UsageError("a topic, --stale or --rebuild, and --discover do not go together", "choose one");
      if (flags.json && (words.length > 0 || flags.rebuild))
        throw new UsageError("--json only lists", "leave it out to write pages");
      const vault = requireVault(host, flags.vault);
      if (words.length > 0) return buildTopics(catalog, vault, [checkTopic(words.join(" "))], flags);
      if (flags.discover) return discover(catalog, vault, flags);
      const pages = (await listPages(catalog, vault)).filter(({ stale }) => stale || !(flags.stale || flags.rebuild));
      if (flags.rebuild && pages.length > 0) return rebuild(catalog, vault, pages, flags);
      printPages(pages, flags);
      return 0;
    }),
});
