import type { Catalog } from "../../../catalog/catalog";
import { parseFilter } from "../../../catalog/sessions";
import { clientOf, requireClient } from "../../../features/cb/clients";
import { type Cluster, clusterRows } from "../../../features/cb/clusters";
import { listRows, ORDERS, type Order, type RowOptions, rowJson } from "../../../features/cb/rows";
import { UsageError } from "../../../platform/errors";
import { formatTime } from "../../../platform/format";
import { type Host, tildePath } from "../../../platform/host";
import { oneLine } from "../../../session/text";
import { type Command, defineCommand, type Flags, homeOption, jsonOption } from "../command";
import { filterOptions, limitFrom, limitOption } from "../filters";
import { print, printJson, tell } from "../output";
import { withCatalog } from "../sessions";
import { clientTable, numberRows } from "./table";

const DEFAULT_WINDOW_MINUTES = 120;

const options = {
  client: { value: "NAME", multiple: true, help: "only cli, vscode or desktop; repeat it for several" },
  cwd: { ...filterOptions.cwd, help: "only sessions started in or below DIR, or here" },
  since: filterOptions.since,
  until: filterOptions.until,
  ...limitOption,
  sort: { value: "KEY", help: `order by ${Object.keys(ORDERS).join(", ")}` },
  "full-id": { help: "print whole ids" },
  cluster: { help: "group rows that are probably one conversation split across clients" },
  window: { value: "MIN", help: `minutes that may lie between the rows of a group (${DEFAULT_WINDOW_MINUTES})` },
  "all-clusters": { help: "with groups of one row too" },
  ...homeOption,
  ...jsonOption,
} as const;

type GivenFlags = Flags<typeof options>;

async function requestFrom(host: Host, flags: GivenFlags): Promise<RowOptions> {
  const { client, sort = "updated" } = flags;
  if (!Object.hasOwn(ORDERS, sort))
    throw new UsageError(`--sort cannot be "${sort}"`, `use one of ${Object.keys(ORDERS).join(", ")}`);
  const { cwd, since, until } = await parseFilter(host, flags);
  return {
    clients: client?.flatMap((names) => names.split(",")).map(requireClient),
    // A Windows directory is left as typed, for the sessions of a Windows home that is read from elsewhere.
    under: /^[a-z]:[\\/]/i.test(flags.cwd ?? "") ? flags.cwd : cwd,
    order: sort as Order,
    since,
    until,
  };
}

function windowFrom({ window = String(DEFAULT_WINDOW_MINUTES) }: GivenFlags): number {
  if (/^\d+(\.\d+)?$/.test(window)) return Number(window) * 60e3;
  throw new UsageError(`--window cannot be "${window}"`, "give a number of minutes");
}

function printClustersJson(clusters: Cluster[]): void {
  let row = 0;
  printJson(
    clusters.map(({ cwd, start, end, sessions }) => ({
      cwd,
      start: new Date(start).toISOString(),
      end: new Date(end).toISOString(),
      clients: sessions.map(clientOf),
      sessions: sessions.map((session) => ({ row: ++row, ...rowJson(session) })),
    })),
  );
}

async function showClusters(catalog: Catalog, flags: GivenFlags, limit: number): Promise<void> {
  const { host } = catalog;
  const clusters = clusterRows(await listRows(catalog, await requestFrom(host, flags)), windowFrom(flags))
    .filter(({ sessions }) => sessions.length > 1 || flags["all-clusters"] || flags.json)
    .slice(0, limit);
  const rows = clusters.flatMap(({ cwd, start, end, sessions }) => {
    const heading = `${oneLine(tildePath(host, cwd), 1000)}, ${formatTime(start)} to ${formatTime(end)}`;
    return sessions.map((session, at) => ({ session, heading: at === 0 ? heading : undefined }));
  });
  numberRows(
    host,
    rows.map(({ session }) => session),
  );
  if (flags.json) printClustersJson(clusters);
  else if (rows.length === 0) tell("No conversation looks split across clients. A wider --window may find one.");
  else {
    print(await clientTable(catalog, rows, { fullIds: flags["full-id"] }));
    tell("The groups are a guess from directory and time.");
  }
}

async function showRows(catalog: Catalog, flags: GivenFlags, limit: number): Promise<void> {
  const sessions = await listRows(catalog, { ...(await requestFrom(catalog.host, flags)), limit });
  numberRows(catalog.host, sessions);
  if (flags.json) printJson(sessions.map((one, at) => ({ row: at + 1, ...rowJson(one) })));
  else if (sessions.length === 0) tell("No CodeBuddy session found. cw scan shows where cw looked.");
  else {
    const rows = sessions.map((session) => ({ session }));
    print(await clientTable(catalog, rows, { fullIds: flags["full-id"] }));
  }
}

function listing(defaultLimit: number, examples: Command["examples"]): Command<typeof options> {
  return defineCommand({
    details: "`cb` is the short form. Rows are numbered for `cb N`, apart from cw's own.",
    options,
    examples,
    async run({ host, flags }) {
      const show = flags.cluster || flags["all-clusters"] || flags.window ? showClusters : showRows;
      await withCatalog(host, (catalog) => show(catalog, flags, limitFrom(flags) ?? defaultLimit));
    },
  });
}

export const sessions = listing(20, ["cb", "cb --client vscode --cwd .", "cb --cluster --window 30"]);
export const full = listing(Number.POSITIVE_INFINITY, ["cb full", "cb full --sort cwd --json"]);
