import { changedFiles } from "../../../agents/adapters/codebuddy-gui/read";
import type { Catalog } from "../../../catalog/catalog";
import { saveListing } from "../../../catalog/sessions";
import { clientOf, hasTranscript } from "../../../features/cb/clients";
import { CB_SERIES } from "../../../features/cb/rows";
import type { Host } from "../../../platform/host";
import type { Session } from "../../../session/model";
import { PLAIN, palette } from "../../display/colors";
import { leftOffLine, sessionTable, type TableOptions, type TableRow } from "../table";
import { userWords } from "../words";

export function numberRows(host: Host, sessions: Session[]): void {
  saveListing(host, sessions, CB_SERIES);
}

/** Gives cw's table, with clients in place of tools. */
export async function clientTable(catalog: Catalog, rows: TableRow[], options: TableOptions): Promise<string> {
  const colors = options.plain ? PLAIN : await palette(catalog.host);
  const words = await userWords();
  const { listing } = words.strings;
  const shown = rows.map(({ session, heading }): TableRow => {
    const row = { session, heading, cells: { tool: clientOf(session) }, detail: leftOffLine(session, colors) };
    if (hasTranscript(session)) return row;
    const changes = session.source ? changedFiles(session.source) : 0;
    const marks = ` [${listing.noTranscript}${changes ? `, ${words.count(listing.changedFiles, changes)}` : ""}]`;
    return { ...row, cells: { ...row.cells, turns: "-", marks } };
  });
  return (await sessionTable(catalog, shown, { ...options, header: { tool: listing.columns.client } })).join("\n");
}
