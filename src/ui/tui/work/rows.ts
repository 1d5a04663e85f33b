import type { Catalog } from "../../../catalog/catalog";
import { activityProbe } from "../../../catalog/sessions";
import { vaultMarker } from "../../../features/knowledge/notes/marks";
import { tildePath } from "../../../platform/host";
import { type Session, topicText } from "../../../session/model";
import { projectLabel } from "../../display/sessions";
import { comparable, type Row } from "./tasks";

/** Takes one look at what is running and at the vault, and gives a maker of rows. */
export function rowMaker(catalog: Catalog): (session: Session) => Row {
  const { host } = catalog;
  const activityOf = activityProbe(host);
  const marksOf = vaultMarker(catalog);
  return (session) => ({
    session,
    searchable: comparable(
      [
        session.title,
        topicText(session),
        projectLabel(host, session),
        tildePath(host, session.cwd),
        session.tool,
        session.id,
      ].join("\n"),
    ),
    activity: activityOf(session),
    vault: marksOf(session),
  });
}
