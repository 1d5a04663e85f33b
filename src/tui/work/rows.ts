import { activityProbe } from "../../catalog/running";
import { type Host, tildePath } from "../../platform/host";
import type { Session } from "../../session/model";
import { comparable, type Row } from "./tasks";

/** Takes one look at what is running, and gives a maker of rows. */
export function rowMaker(host: Host): (session: Session) => Row {
  const activityOf = activityProbe();
  return (session) => ({
    session,
    searchable: comparable([session.title, tildePath(host, session.cwd), session.tool, session.id].join("\n")),
    activity: activityOf(session),
  });
}
