import type { Catalog } from "../../../catalog/catalog";
import { activityProbe, bareId } from "../../../catalog/sessions";
import { vaultMarker } from "../../../features/knowledge/notes/marks";
import { tildePath } from "../../../platform/host";
import { type Session, topicText } from "../../../session/model";
import { projectLabels } from "../../display/sessions";
import { comparable, type Row } from "./tasks";

/** Takes one look at what is running and at the vault, and gives a maker of rows for sessions that are listed together. */
export function rowMaker(catalog: Catalog): (sessions: Session[]) => Row[] {
  const { host } = catalog;
  const activityOf = activityProbe(host);
  const marksOf = vaultMarker(catalog);
  const rowOf = (session: Session, project: string): Row => {
    const { title, cwd, tool, id } = session;
    const searchable = comparable([title, topicText(session), project, tildePath(host, cwd), tool].join("\n"));
    return {
      session,
      searchable,
      id: comparable(bareId(id)),
      project,
      activity: activityOf(session),
      vault: marksOf(session),
    };
  };
  return (sessions) => projectLabels(host, sessions).map((project, at) => rowOf(sessions[at] as Session, project));
}
