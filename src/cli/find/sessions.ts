import type { Catalog } from "../../catalog/catalog";
import { sessionJson } from "../../catalog/json";
import { saveListing } from "../../catalog/last-listing";
import { type ListOptions, listSessions } from "../../catalog/listing";
import { palette } from "../../display/colors";
import { alignColumns } from "../../display/columns";
import { UsageError } from "../../platform/errors";
import { type Host, tildePath } from "../../platform/host";
import type { Session } from "../../session/model";
import { type Command, defineCommand, jsonOption } from "../command";
import { filterFrom, filterOptions, limitFrom, limitOption, parseLimit } from "../filters";
import { print, printJson, tell, warn } from "../output";
import { withCatalog } from "../sessions";
import { leftOff, sessionTable } from "../table";

const options = {
  ...filterOptions,
  ...limitOption,
  all: { help: "include hidden sessions: subagents, reviews, archived and empty ones" },
  ...jsonOption,
} as const;

function explainEmpty(catalog: Catalog, { tools, hidden }: ListOptions): void {
  const stores = catalog.stores({ tools });
  if (stores.some((store) => store.sources.size > 0)) {
    tell(`No sessions match.${hidden ? "" : " --all includes hidden ones."}`);
    return;
  }
  const places = stores.map(({ tool, root }) => [`  ${tool}`, tildePath(catalog.host, root)]);
  tell(`No sessions yet. cw looked in:\n${alignColumns(places)}\nFor a store elsewhere: cw config set stores.TOOL DIR`);
}

async function printSessions(catalog: Catalog, sessions: Session[]): Promise<void> {
  const { withChildren } = await import("../../catalog/children");
  printJson((await withChildren(catalog, sessions)).map((session, at) => ({ row: at + 1, ...sessionJson(session) })));
}

function listing(defaultLimit: (host: Host) => number, examples: Command["examples"]): Command<typeof options> {
  return defineCommand({
    usage: "[DIR]",
    details: "Rows are numbered for `cw N`. DIR is the same as --cwd DIR.",
    options,
    examples,
    run: ({ host, flags, words: [directory, extra] }) =>
      withCatalog(host, async (catalog) => {
        if (extra !== undefined)
          throw new UsageError("a listing takes one directory", "cw search TEXT looks for words");
        const filter = filterFrom(host, { ...flags, cwd: directory ?? flags.cwd });
        const request = { ...filter, hidden: flags.all, limit: limitFrom(flags) ?? defaultLimit(host) };
        // JSON names each session's subagent runs, and one scan finds both.
        if (flags.json) catalog.stores({ tools: filter.tools, subagents: true });
        const sessions = await listSessions(catalog, request);
        saveListing(
          host,
          sessions.map(({ key }) => ({ key })),
        );
        if (flags.json) await printSessions(catalog, sessions);
        else if (sessions.length === 0) explainEmpty(catalog, request);
        else {
          const colors = await palette(host);
          const rows = sessions.map((session) => ({ session, detail: leftOff(session, colors) }));
          print((await sessionTable(catalog, rows)).join("\n"));
        }
        return 0;
      }),
  });
}

function bareLimit({ env, config }: Host): number {
  const fromEnvironment = env.CW_LIMIT ? parseLimit(env.CW_LIMIT) : undefined;
  if (env.CW_LIMIT && !fromEnvironment) warn(`ignoring CW_LIMIT="${env.CW_LIMIT}": it takes a positive number, or all`);
  return fromEnvironment ?? parseLimit(String(config.limit)) ?? 15;
}

export const bare = listing(bareLimit, ["cw", "CW_LIMIT=30 cw"]);
export const sessions = listing(() => 20, ["cw sessions --tool codex --since 2d", "cw list .", "cw sessions --json"]);
export const full = listing(() => Number.POSITIVE_INFINITY, ["cw full", "cw full --all --json"]);
