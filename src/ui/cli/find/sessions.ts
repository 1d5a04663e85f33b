import { requireAgent } from "../../../agents/registry";
import type { Catalog } from "../../../catalog/catalog";
import { type ListOptions, listSessions, parseFilter, saveListing, sessionJson } from "../../../catalog/sessions";
import { vaultMarker } from "../../../features/knowledge/notes/marks";
import { syncDirectory } from "../../../features/machines/identity";
import { UsageError } from "../../../platform/errors";
import type { Host } from "../../../platform/host";
import type { Session } from "../../../session/model";
import { palette } from "../../display/colors";
import { alignColumns } from "../../display/columns";
import { placesByTool } from "../../display/places";
import type { Wording } from "../../i18n/wording";
import { type Command, defineCommand, jsonOption } from "../command";
import { filterOptions, limitFrom, limitOption, parseLimit } from "../filters";
import { print, printJson, tell, warn } from "../output";
import { withCatalog } from "../sessions";
import { leftOffLine, sessionTable } from "../table";
import { userWords } from "../words";

const MAX_PLACES = 12;

const options = {
  ...filterOptions,
  ...limitOption,
  all: { help: "include hidden sessions: subagents, reviews, archived and empty ones, and every session of a thread" },
  machines: { help: "add other machines' sessions; the words are then ssh targets" },
  ...jsonOption,
} as const;

function explainEmpty(catalog: Catalog, { tools, hidden, cwd }: ListOptions, wording: Wording): void {
  const text = wording.strings.listing;
  const stores = catalog.stores({ tools });
  const holders = stores.filter((store) => store.sources.size > 0);
  if (holders.length > 0) {
    const onlyInCb = !tools && holders.every(({ tool }) => requireAgent(tool).unlisted);
    tell(onlyInCb ? text.onlyInCb : hidden ? text.noMatch : `${text.noMatch} ${text.hiddenHint}`);
    if (cwd !== undefined) tell(text.projectHint);
    return;
  }
  const all = placesByTool(catalog.host, stores);
  const places = all.slice(0, MAX_PLACES).map(({ tool, where }) => [`  ${tool}`, where]);
  tell(`${text.noSessions}\n${alignColumns(places)}`);
  if (all.length > places.length) tell(`  ${wording.fill(text.moreStores, { count: all.length - places.length })}`);
  tell(wording.fill(text.otherStore, { command: "cw config set stores.TOOL DIR" }));
}

function printSessions(catalog: Catalog, sessions: Session[]): void {
  const inVault = vaultMarker(catalog);
  printJson(sessions.map((session, at) => ({ row: at + 1, ...sessionJson(session), ...inVault(session) })));
}

function listing(defaultLimit: (host: Host) => number, examples: Command["examples"]): Command<typeof options> {
  return defineCommand({
    usage: "[DIR | NAME | --machines TARGET...]",
    details: "Rows are numbered for `cw N`. DIR or NAME is the same as --project, and `cw .` lists this project.",
    options,
    examples,
    async run({ host, flags, words }) {
      const wording = await userWords();
      const list = async (catalog: Catalog): Promise<number> => {
        catalog.forUserAlone();
        const [directory, extra] = flags.machines ? [] : words;
        if (extra !== undefined) throw new UsageError("a listing takes one project", "cw search TEXT looks for words");
        const filter = await parseFilter(host, { ...flags, project: directory ?? flags.project });
        const request = {
          ...filter,
          hidden: flags.all,
          forTable: !flags.json,
          limit: limitFrom(flags) ?? defaultLimit(host),
        };
        const [remote, local] = await Promise.all([
          flags.machines
            ? (await import("../../../features/machines/fleet")).listRemoteSessions(catalog, words, request)
            : [],
          listSessions(catalog, request),
        ]);
        const sessions = [...local, ...remote];
        saveListing(host, sessions);
        if (flags.json) printSessions(catalog, sessions);
        else if (sessions.length === 0) explainEmpty(catalog, request, wording);
        else {
          const colors = await palette(host);
          const rows = sessions.map((session, at) => ({
            session,
            detail: leftOffLine(session, colors),
            heading: at === local.length ? wording.strings.listing.sections.machines : undefined,
          }));
          print((await sessionTable(catalog, rows)).join("\n"));
        }
        if (syncDirectory(host)) await (await import("../../../features/machines/publish")).publishIndex(catalog);
        return 0;
      };
      return withCatalog(host, list, wording.strings.listing.reading);
    },
  });
}

function bareLimit({ env, config }: Host): number {
  const fromEnvironment = env.CW_LIMIT ? parseLimit(env.CW_LIMIT) : undefined;
  if (env.CW_LIMIT && !fromEnvironment) warn(`ignoring CW_LIMIT="${env.CW_LIMIT}": it takes a positive number, or all`);
  return fromEnvironment ?? parseLimit(String(config.limit)) ?? 15;
}

export const bare = listing(bareLimit, ["cw", "CW_LIMIT=30 cw"]);
export const sessions = listing(
  () => 20,
  ["cw sessions --tool codex --since 2d", "cw list shop", "cw sessions --machines laptop", "cw sessions --json"],
);
export const full = listing(() => Number.POSITIVE_INFINITY, ["cw full", "cw full --all --json"]);
