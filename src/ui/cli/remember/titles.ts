// These are the parts of `cw rename` in which the judge writes the title.

import type { Catalog } from "../../../catalog/catalog";
import type { Filter } from "../../../catalog/sessions";
import { shortIds } from "../../../catalog/sessions";
import type { Outcome } from "../../../features/knowledge/judge/judge";
import { requireWords } from "../../../features/knowledge/judge/subjects";
import {
  improvesOn,
  proposeTitles,
  reasonToSkip,
  type Skip,
  TITLES_PER_RUN,
  triviallyTitled,
} from "../../../features/knowledge/judge/titles";
import { renameSession } from "../../../features/tidy/rename";
import { describeError } from "../../../platform/errors";
import { plural } from "../../../platform/format";
import type { Session } from "../../../session/model";
import { alignColumns, clip } from "../../display/columns";
import { print, tell, warn } from "../output";
import { describeSession } from "../tidy/consent";
import { confirmOrStop, question } from "../words";
import { reportFailures, withJudge } from "./judge";

interface JudgeFlags {
  judge?: string;
  trivial?: boolean;
  yes?: boolean;
}

const OLD_TITLE_WIDTH = 36;
const SKIPS: Record<Skip, string> = {
  empty: "nothing said, so nothing to name",
  live: "active in the last five minutes",
  titled: "has a real title",
};

function propose(catalog: Catalog, sessions: Session[], flags: JudgeFlags): Promise<Outcome<Session, string>[]> {
  return withJudge(catalog.host, flags, "Proposing titles", (judge) => proposeTitles(catalog, judge, sessions));
}

/** Gives a better title for one session. When the judge has none, it says so and gives undefined. */
export async function suggestTitle(catalog: Catalog, session: Session, flags: JudgeFlags): Promise<string | undefined> {
  requireWords(session);
  const [outcome] = (await propose(catalog, [session], flags)) as [Outcome<Session, string>];
  if ("error" in outcome) throw outcome.error;
  if (improvesOn(session, outcome.result)) return outcome.result;
  print(`${session.title} (kept: the judge's "${outcome.result}" adds nothing)`);
  return undefined;
}

/** Sessions that were named are reported one by one when they are left out; those of a sweep are counted. */
async function pickSessions(catalog: Catalog, named: Session[], filter: Filter, flags: JudgeFlags): Promise<Session[]> {
  const pool = named.length > 0 ? named : await triviallyTitled(catalog, filter);
  const groups = Map.groupBy(pool, (session) => reasonToSkip(session, flags.trivial ?? false));
  for (const [skip, sessions] of groups) {
    const subjects = named.length > 0 ? sessions.map(describeSession) : [plural(sessions.length, "session")];
    if (skip) for (const subject of subjects) tell(`Skipped ${subject}: ${SKIPS[skip]}.`);
  }
  const wanted = groups.get(undefined) ?? [];
  if (wanted.length > TITLES_PER_RUN)
    tell(`Taking ${TITLES_PER_RUN} of ${wanted.length} sessions; run it again for the rest.`);
  return wanted.slice(0, TITLES_PER_RUN);
}

/** Proposes titles for the named sessions, or for every trivial one, shows them, and asks. */
export async function renameAutomatically(
  catalog: Catalog,
  named: Session[],
  filter: Filter,
  flags: JudgeFlags,
): Promise<number> {
  const sessions = await pickSessions(catalog, named, filter, flags);
  if (sessions.length === 0) {
    tell("No session needs a title.");
    return 0;
  }
  const outcomes = await propose(catalog, sessions, flags);
  const proposed = outcomes.filter((outcome) => "result" in outcome);
  const changes = proposed.filter(({ item, result }) => improvesOn(item, result));
  const ids = shortIds(catalog, sessions);
  const rows = proposed.map((outcome) => {
    const { tool, id, title } = outcome.item;
    return [
      tool,
      ids.get(id) ?? id,
      clip(title, OLD_TITLE_WIDTH),
      changes.includes(outcome) ? outcome.result : "(kept)",
    ];
  });
  if (rows.length > 0) print(alignColumns([["TOOL", "ID", "BEFORE", "AFTER"], ...rows]));
  let code = reportFailures(outcomes, ({ tool, id }) => `${tool} ${id}`);
  if (changes.length === 0) return code;
  await confirmOrStop(await question("renameAll", { count: changes.length }), flags.yes);
  let renamed = 0;
  for (const { item, result } of changes) {
    try {
      await renameSession(catalog, item, result);
      renamed++;
    } catch (error) {
      warn(`${item.tool} ${item.id}: ${describeError(error)}`);
      code = 1;
    }
  }
  tell(`Renamed ${plural(renamed, "session")}.`);
  return code;
}
