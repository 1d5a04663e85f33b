import { changedFiles } from "../../agents/codebuddy-gui/read";
import type { Catalog } from "../../catalog/catalog";
import { saveListing } from "../../catalog/last-listing";
import { clientOf, hasTranscript } from "../../cb/clients";
import { CB_SERIES } from "../../cb/targets";
import { PLAIN, palette } from "../../display/colors";
import { plural } from "../../display/format";
import type { Host } from "../../platform/host";
import type { Session } from "../../session/model";
import { leftOff, sessionTable, type TableOptions, type TableRow } from "../table";

export function numberRows(host: Host, sessions: Session[]): void {
  saveListing(
    host,
    sessions.map(({ key }) => ({ key })),
    CB_SERIES,
  );
}

/** cw's table, with clients in place of tools. */
export async function clientTable(catalog: Catalog, rows: TableRow[], options: TableOptions): Promise<string> {
  const colors = options.plain ? PLAIN : await palette(catalog.host);
  const shown = rows.map(({ session, heading }): TableRow => {
    const row = { session, heading, cells: { tool: clientOf(session) }, detail: leftOff(session, colors) };
    if (hasTranscript(session)) return row;
    const changes = session.source ? changedFiles(session.source) : 0;
    const marks = ` [no transcript${changes ? `, ${plural(changes, "changed file")}` : ""}]`;
    return { ...row, cells: { ...row.cells, turns: "-", marks } };
  });
  return (await sessionTable(catalog, shown, { ...options, header: { tool: "CLIENT" } })).join("\n");
}
