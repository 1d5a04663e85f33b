// Every session passes through here on its way out of the catalog.

import { companionIds } from "../../agents/hosts/companion";
import { swapdexAccounts } from "../../agents/hosts/swapdex";
import { parentOf } from "../../agents/read";
import { requireAgent } from "../../agents/registry";
import { activeRoots, homeOf } from "../../agents/stores";
import { extraHomes } from "../../platform/homes";
import { type Host, tildePath } from "../../platform/host";
import type { Session, Source } from "../../session/model";
import { oneLine } from "../../session/text";
import type { Catalog } from "../catalog";
import { isSameStore, sessionKey } from "./ids";
import { currentProject } from "./project";
import { historyIn, isPromptHistory, storeRootOf } from "./prompt-stores";
import { outdated, type StoredSession, storedAt } from "./reading";
import { tellApart } from "./rivals";
import { runningProbe } from "./running";
import type { Store } from "./store";
import type { Member } from "./threads";
import { Threads } from "./threads";

export const NO_TITLE = "(no title)";
const MAX_HOPS = 5;
/** A subagent that works in the background may go on after its parent's last word. */
const OUTLIVES_PARENT_MS = 86400e3;

/** A title without its `(fork)` or `(handoff)` mark, which never stack. */
export function topicOfTitle(title: string): string {
  return title.replace(/^(?:\((?:fork|handoff)\) )+/, "");
}

async function originOf(
  catalog: Catalog,
  { origin, tool: ownTool }: StoredSession,
): Promise<StoredSession | undefined> {
  if (!origin) return undefined;
  const { tool = ownTool, id } = origin;
  for (const { root } of catalog.stores({ tools: [tool] })) {
    const [session] = await storedAt(catalog, { tool, root, id });
    if (session) return session;
    // A listing does not look at prompt histories, so only a session that has been read from one is found.
    const history = origin.kind === "handoff" && historyIn({ tool, root });
    const row =
      history && catalog.ifReadable(() => catalog.table.row(sessionKey(catalog.host, { tool, root: history, id })));
    if (row) return { ...JSON.parse(row.overview), key: row.key, tool, root, id, project: row.project, source: null };
  }
  return undefined;
}

type Naming = Pick<Session, "title" | "topic">;

function marked(mark: string, { title, topic }: Naming): Naming {
  return {
    title: oneLine(`(${mark}) ${topicOfTitle(title)}`),
    topic: topic && { ...topic, text: `(${mark}) ${topicOfTitle(topic.text)}` },
  };
}

/** A fork that cw made says nothing of its original but by its name. */
function namesakeOf({ copyLinks }: Catalog, { tool, id, title, origin }: StoredSession): Session["origin"] {
  const link = title.startsWith("(fork) ") && copyLinks.find((one) => one.fork && one.id === id && one.tool === tool);
  return link ? { kind: "fork", id: link.from } : origin;
}

/** A fork or a handoff is named after the session that it continues. */
async function namingOf(catalog: Catalog, session: StoredSession, hops = 0): Promise<Naming> {
  const { named, title, topic } = session;
  const origin = namesakeOf(catalog, session);
  const keptName = catalog.names.get(session.key);
  if (keptName) return { title: keptName };
  if (!origin) return { title, topic };
  const source = hops < MAX_HOPS ? await originOf(catalog, { ...session, origin }) : undefined;
  const inherited = source ? await namingOf(catalog, source, hops + 1) : { title: "" };
  if (origin.kind === "handoff") {
    const given = inherited.title ? marked("handoff", inherited) : undefined;
    // The name that cw gave a handoff only repeats its source's title, and so needs that one's topic.
    if (named && title !== given?.title) return { title, topic };
    return given ?? { title: oneLine(`cw handoff from ${origin.tool}`) };
  }
  // A fork starts out with its parent's name; one that the user gave it needs no mark.
  if (named && topicOfTitle(title) !== topicOfTitle(inherited.title)) return { title };
  return marked(
    "fork",
    title && !named ? session : inherited.title ? inherited : { title: session.firstPrompt || NO_TITLE },
  );
}

/**
 * Adds the ids of the subagent runs, live or kept, of some sessions of one store. Most stores show a run's parent by its
 * place. In the others, the transcripts that the table lacks and that were written while a parent lasted are asked.
 */
async function addChildren(catalog: Catalog, store: Store | undefined, sessions: Session[]): Promise<void> {
  const { tool, root } = sessions[0] as Session;
  const byId = new Map(sessions.map((session) => [session.id, session]));
  const add = (id: string, parent: string | null | undefined): void => {
    const children = parent ? byId.get(parent)?.children : undefined;
    if (children && !children.includes(id)) children.push(id);
  };
  for (const { id } of sessions) store?.findRuns(id);
  const storedRoot = tildePath(catalog.host, root);
  for (const row of catalog.ifReadable(() => catalog.table.withParents([...byId.keys()])) ?? []) {
    const isHere = row.tool === tool && row.root === storedRoot && (row.copy || store?.sources.has(row.id));
    if (isHere && row.hidden === "subagent") add(row.id, row.parent);
  }
  for (const { id, hidden, parent } of sessions) if (hidden === "subagent") add(id, parent);

  const mayHaveUnplacedRuns = !catalog.isRefreshed && requireAgent(tool).parentOf !== undefined;
  let [from, to] = [Number.POSITIVE_INFINITY, 0];
  for (const { started, updated, source } of sessions)
    [from, to] = [Math.min(from, started), Math.max(to, (source?.mtime ?? updated) + OUTLIVES_PARENT_MS)];
  const unplaced: Source[] = [];
  for (const source of store?.sources.values() ?? []) {
    if (source.parent) add(source.id, source.parent);
    else if (mayHaveUnplacedRuns && source.mtime >= from && source.mtime <= to && !byId.has(source.id))
      unplaced.push(source);
  }
  for (const source of outdated(catalog, unplaced)) add(source.id, await parentOf(source));
  for (const { children } of sessions) children.sort();
}

/** Adds what other programs know of the sessions of one store: Companion's ids, and the accounts that they ran under. */
async function attributor(host: Host): Promise<(sessions: Session[]) => void> {
  const known = new Map<
    Host,
    [Awaited<ReturnType<typeof companionIds>>, Awaited<ReturnType<typeof swapdexAccounts>>]
  >();
  for (const home of [host, ...extraHomes(host)])
    known.set(home, [await companionIds(home), await swapdexAccounts(home)]);
  return (sessions) => {
    const { tool, root } = sessions[0] as Session;
    const agent = requireAgent(tool);
    const home = homeOf(agent, root, host);
    const [companionOf, accountOf] = known.get(home) ?? [];
    if (!companionOf && !accountOf) return;
    // Any other profile has a login of its own.
    const isSwitched = [...agent.roots(home), ...activeRoots(agent, home)].some((own) => isSameStore(host, own, root));
    for (const session of sessions) {
      session.companion = companionOf?.(session);
      session.account = isSwitched ? accountOf?.(session) : undefined;
    }
  };
}

/** Gives sessions the titles that users see, their summaries, their children, their threads and their attribution. */
export async function complete(catalog: Catalog, stored: StoredSession[]): Promise<Session[]> {
  if (stored.length === 0) return [];
  const sessions: Session[] = [];
  const threads = new Threads(catalog, stored);
  const isPinned = ({ key }: Member): boolean => catalog.marks.get(key) === "pinned";
  for (const session of stored) {
    const { key } = session;
    const { title, topic } =
      namesakeOf(catalog, session) || catalog.names.has(key) ? await namingOf(catalog, session) : session;
    sessions.push({
      ...session,
      title: title || NO_TITLE,
      topic,
      recordedProject: session.project,
      summary: catalog.summaries[key]?.text,
      children: [],
      ...threads.describe(session),
      pinned: isPinned(session) || (threads.has(session) && threads.members(session).some(isPinned)),
      hiddenByUser: catalog.marks.get(key) === "hidden",
      ...(isPromptHistory(session) && { root: storeRootOf(session), source: null }),
      // A table shows the recorded project, since a look at each session's directory is slow, or hangs on a disk that is offline.
      get project() {
        return currentProject(session, catalog.projectAt);
      },
    });
  }
  tellApart(sessions);
  const runningAt = runningProbe(catalog.host);
  for (const session of sessions) session.running = runningAt(session);
  const attribute = await attributor(catalog.host);
  for (const group of Map.groupBy(sessions, ({ tool, root }) => tool + root).values()) {
    await addChildren(catalog, catalog.storeOf(group[0] as Session), group);
    attribute(group);
  }
  return sessions;
}
