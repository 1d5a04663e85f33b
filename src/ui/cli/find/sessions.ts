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
import { outputHeight, print, printJson, tell, warn } from "../output";
import { withCatalog } from "../sessions";
import { type Aside, leftOffLine, sessionTable, type TableRow } from "../table";
import { userWords } from "../words";
import { fitHeight, foldedLine, foldedListing, type Line } from "./listing-lines";

const MAX_PLACES = 12;
const BARE_ROWS = 15;
/** These lines of a window are for the header and for the shell's next prompt, which may take two. */
const RESERVED_LINES = 3;

const options = {
  ...filterOptions,
  ...limitOption,
  all: { help: "include hidden sessions: subagents, reviews, archived and empty ones, and every session of a thread" },
  unfold: { help: "list each run by a script or SDK, where a table folds them into one line" },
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

interface Size {
  limit: number;
  /** The table is made to fit this many lines under its header, if it can be. */
  height?: number;
}

async function printTable(catalog: Catalog, lines: Line[], { height }: Size): Promise<void> {
  const [colors, wording] = [await palette(catalog.host), await userWords()];
  const firstRemote = lines.find((line) => !Array.isArray(line) && line.machine);
  const entries = lines.map((line): TableRow | Aside => {
    if (Array.isArray(line)) return foldedLine(line, wording);
    const heading = line === firstRemote ? wording.strings.listing.sections.machines : undefined;
    return { session: line, detail: leftOffLine(line, colors), heading };
  });
  print((await sessionTable(catalog, height ? fitHeight(entries, height) : entries)).join("\n"));
}

function listing(
  sizeFor: (host: Host, isTable: boolean) => Size,
  examples: Command["examples"],
): Command<typeof options> {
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
        const filter = await parseFilter(catalog, { ...flags, project: directory ?? flags.project });
        const size = sizeFor(host, !flags.json);
        const request = {
          ...filter,
          hidden: flags.all,
          forTable: !flags.json,
          limit: limitFrom(flags) ?? size.limit,
        };
        const folds = !flags.json && !flags.all && Number.isFinite(request.limit);
        const [remote, local] = await Promise.all([
          flags.machines
            ? (await import("../../../features/machines/listing")).listRemoteSessions(catalog, words, request)
            : undefined,
          folds ? foldedListing(catalog, request) : listSessions(catalog, request),
        ]);
        const own: Line[] = flags.unfold ? local.flat() : local;
        const lines = remote
          ? [...own.flatMap((line): Line[] => (Array.isArray(line) ? [line] : remote.amend(line))), ...remote.sessions]
          : own;
        const sessions = lines.flatMap((line) => (Array.isArray(line) ? [] : line));
        saveListing(host, sessions);
        if (flags.json) printSessions(catalog, sessions);
        else if (sessions.length === 0) explainEmpty(catalog, request, wording);
        else await printTable(catalog, lines, size);
        if (syncDirectory(host)) await (await import("../../../features/machines/publish")).publishIndex(catalog);
        return 0;
      };
      return withCatalog(host, list, wording.strings.listing.reading);
    },
  });
}

/** A limit that the user chose stands, whatever the window's height. */
function bareSize(host: Host, isTable: boolean): Size {
  const { env, config } = host;
  const fromEnvironment = env.CW_LIMIT ? parseLimit(env.CW_LIMIT) : undefined;
  if (env.CW_LIMIT && !fromEnvironment) warn(`ignoring CW_LIMIT="${env.CW_LIMIT}": it takes a positive number, or all`);
  const height = Math.max(1, (isTable ? outputHeight(host) : Number.POSITIVE_INFINITY) - RESERVED_LINES);
  return { limit: fromEnvironment ?? parseLimit(String(config.limit)) ?? Math.min(BARE_ROWS, height), height };
}

export const bare = listing(bareSize, ["cw", "CW_LIMIT=30 cw"]);
export const sessions = listing(
  () => ({ limit: 20 }),
  ["cw sessions --tool codex --since 2d", "cw list shop", "cw sessions --machines laptop", "cw sessions --json"],
);
export const full = listing(() => ({ limit: Number.POSITIVE_INFINITY }), ["cw full", "cw full --all --json"]);
