import type { Session } from "../../session/model";
import { oneLine } from "../../session/text";
import type { Catalog } from "../catalog";
import { withAttribution } from "./attribution";
import { sessionKey } from "./inventory";
import { sessionWithKey } from "./lookup";

export const NO_TITLE = "(no title)";
const MAX_HOPS = 5;

/** A title without its `(fork)` or `(handoff)` mark, which never stack. */
export function topicOfTitle(title: string): string {
  return title.replace(/^(?:\((?:fork|handoff)\) )+/, "");
}

async function originOf(catalog: Catalog, { origin, tool: ownTool }: Session): Promise<Session | undefined> {
  if (!origin) return undefined;
  const { tool = ownTool, id } = origin;
  for (const { root } of catalog.stores({ tools: [tool] })) {
    const session = await sessionWithKey(catalog, sessionKey(catalog.host, { tool, root, id }));
    if (session) return session;
  }
  return undefined;
}

async function titleOf(catalog: Catalog, session: Session, hops = 0): Promise<string> {
  const { origin, named, title } = session;
  const keptName = catalog.names.get(session.key);
  if (keptName) return keptName;
  if (!origin || (named && origin.kind === "handoff")) return title;
  const source = hops < MAX_HOPS ? await originOf(catalog, session) : undefined;
  const inherited = source ? topicOfTitle(await titleOf(catalog, source, hops + 1)) : "";
  if (origin.kind === "handoff") return inherited ? `(handoff) ${inherited}` : `cw handoff from ${origin.tool}`;
  // A fork starts out with its parent's name; one that the user gave it needs no mark.
  if (named && title !== inherited) return title;
  return `(fork) ${title || inherited || session.firstPrompt || NO_TITLE}`;
}

/**
 * Gives each session the title that users see, and its attribution. A fork or a handoff is named after the session that
 * it continues.
 */
export async function withTitles(catalog: Catalog, sessions: Session[]): Promise<Session[]> {
  const titled: Session[] = [];
  for (const session of sessions) {
    const title = session.origin
      ? oneLine(await titleOf(catalog, session))
      : (catalog.names.get(session.key) ?? session.title);
    titled.push({ ...session, title: title || NO_TITLE, summary: catalog.summaries[session.key]?.text });
  }
  return withAttribution(catalog.host, titled);
}

export async function withTitle(catalog: Catalog, session: Session): Promise<Session> {
  return (await withTitles(catalog, [session]))[0] as Session;
}

/** `withTitles` for results that each hold a session. */
export async function withTitledSessions<Item extends { session: Session }>(
  catalog: Catalog,
  items: Item[],
): Promise<Item[]> {
  const sessions = await withTitles(
    catalog,
    items.map(({ session }) => session),
  );
  return items.map((item, at) => ({ ...item, session: sessions[at] as Session }));
}
