import { changedFiles } from "../../agents/adapters/codebuddy-gui/read";
import type { Catalog } from "../../catalog/catalog";
import {
  idMatches,
  isRowNumber,
  type ListOptions,
  listSessions,
  newestFirst,
  resolveRow,
  type SessionJson,
  sameDirectoryAs,
  sessionJson,
} from "../../catalog/sessions";
import { CwError } from "../../platform/errors";
import type { Session } from "../../session/model";
import { CLIENT_NAMES, CLIENTS, type Client, clientOf, hasTranscript, isClient, isGui } from "./clients";

/** The clients write one Windows directory in different cases, and with either slash. */
export function directoryKey(path: string): string {
  return path.toLowerCase().replaceAll("\\", "/").replace(/\/+$/, "").normalize();
}

export const ORDERS = {
  updated: () => 0,
  created: (a, b) => b.started - a.started,
  cwd: (a, b) => directoryKey(a.cwd).localeCompare(directoryKey(b.cwd)),
  tool: (a, b) => clientOf(a).localeCompare(clientOf(b)),
} satisfies Record<string, (a: Session, b: Session) => number>;

export type Order = keyof typeof ORDERS;

export interface RowOptions extends Pick<ListOptions, "since" | "until" | "limit"> {
  clients?: Client[];
  /** Only sessions that started in this directory or below it are listed. */
  under?: string;
  order?: Order;
}

function isUnder(directory: string): (session: Session) => boolean {
  const isSame = sameDirectoryAs(directory);
  const prefix = `${directoryKey(directory)}/`;
  return ({ cwd }) => cwd !== "" && (isSame(cwd) || `${directoryKey(cwd)}/`.startsWith(prefix));
}

export async function listRows(catalog: Catalog, options: RowOptions = {}): Promise<Session[]> {
  const { clients = CLIENT_NAMES, under, order = "updated", since, until, limit } = options;
  const newestSuffice = under === undefined && order === "updated";
  const rows: Session[] = [];
  for (const agent of new Set(clients.map((client) => CLIENTS[client]))) {
    const request = {
      tools: [agent.name],
      since,
      until,
      hidden: isGui(agent),
      limit: newestSuffice ? limit : undefined,
    };
    rows.push(...(await listSessions(catalog, request)).filter((row) => row.source || hasTranscript(row)));
  }
  return (under === undefined ? rows : rows.filter(isUnder(under)))
    .sort((a, b) => ORDERS[order](a, b) || newestFirst(a, b))
    .slice(0, limit);
}

export interface RowJson extends SessionJson {
  client: Client;
  transcript: boolean;
  changedFiles: number;
}

export function rowJson(session: Session): RowJson {
  return {
    client: clientOf(session),
    ...sessionJson({ ...session, hidden: null }),
    transcript: hasTranscript(session),
    changedFiles: session.source ? changedFiles(session.source) : 0,
  };
}

/** Keeps cb's row numbers apart from cw's. */
export const CB_SERIES = "cb";

/**
 * Gives the sessions that a target could mean: a row of cb's last listing, or `[client:]` and an id prefix or part of a
 * path.
 */
export async function findTargets(catalog: Catalog, target: string): Promise<Session[]> {
  if (isRowNumber(target)) return [await resolveRow(catalog, Number(target), CB_SERIES)];
  const [, client = "", rest = ""] = /^(\w+):(.*)/s.exec(target) ?? [];
  const text = isClient(client) ? rest : target;
  const rows = text ? await listRows(catalog, { clients: isClient(client) ? [client] : undefined }) : [];
  const tests: ((row: Session) => boolean)[] = [
    ({ id }) => id === text,
    ({ id }) => idMatches(id, text),
    ({ cwd }) => directoryKey(cwd).includes(directoryKey(text)),
  ];
  const matches = tests.map((test) => rows.filter(test)).find((found) => found.length > 0);
  if (matches) return matches;
  throw new CwError(`no CodeBuddy session has an id or a directory like "${target}"`, "cb full lists them all");
}
