// A thread is the sessions that continue one another by a handoff or a copy. A fork starts a new one.
import type { Origin, Session } from "../../session/model";
import type { CopyLink } from "./copy-links";
import type { SessionRow } from "./table";

/** A link names a session by its tool and id, whatever store it is in. */
type Named = Pick<Session, "tool" | "id">;
type Dated = Named & Pick<Session, "updated">;

export type Member = Omit<SessionRow, "stamp" | "copy" | "copyStamp">;

interface Link {
  own: Named;
  from: Named;
  /** A copy keeps its original's times, so the moment of copying tells which of the two is current. */
  at: number;
  /** This many of its turns came from the other session. */
  turns: number;
}

export const nameOf = ({ tool, id }: Named): string => `${tool}:${id}`;
const byId = (a: Named, b: Named): number => Number(a.id > b.id) - Number(a.id < b.id);

export class ThreadGraph {
  protected readonly links = new Map<string, Link>();
  private readonly successors: Map<string, Link[]>;
  private readonly found = new Map<string, Member[]>();

  constructor(
    sessions: (Named & Pick<Session, "origin">)[],
    copyLinks: CopyLink[],
    private readonly rowsOf: (session: Named) => Member[],
  ) {
    const copies = new Set(copyLinks.map(nameOf));
    const written = new Map<string, string>();
    for (const { tool, id, origin } of sessions.filter((one) => one.origin?.kind === "handoff").sort(byId)) {
      const { tool: fromTool = tool, id: fromId, turns = 0, time } = origin as Origin;
      // Claude Code's forks do not say that they are. One that has the very same handoff as another session is a fork.
      const isFork =
        time && !copies.has(nameOf({ tool, id })) && written.getOrInsert(`${tool} ${fromId} ${time}`, id) !== id;
      if (!isFork) this.add({ own: { tool, id }, from: { tool: fromTool, id: fromId }, at: 0, turns });
    }
    // A copy of a handoff has the same origin as its original, and continues that original.
    for (const { tool, id, from, at, turns, fork } of copyLinks) {
      if (fork) this.links.delete(nameOf({ tool, id }));
      else this.add({ own: { tool, id }, from: { tool, id: from }, at, turns });
    }
    this.successors = Map.groupBy(this.links.values(), ({ from }) => nameOf(from));
  }

  /** Whether a session continues another, or is continued. */
  has(session: Named): boolean {
    return this.links.size > 0 && (this.links.has(nameOf(session)) || this.successors.has(nameOf(session)));
  }

  /** The sessions that lead to this one, itself last. They need not exist any longer. */
  pathTo(session: Named): [Named, ...Named[]] {
    const path: [Named, ...Named[]] = [session];
    const seen = new Set([nameOf(session)]);
    for (let link = this.links.get(nameOf(session)); link && !seen.has(nameOf(link.from)); ) {
      path.unshift(link.from);
      seen.add(nameOf(link.from));
      link = this.links.get(nameOf(link.from));
    }
    return path;
  }

  /** The live and kept sessions of a session's thread, with the one that was used last at the end. */
  members(session: Named): Member[] {
    const [first] = this.pathTo(session);
    return this.found.getOrInsertComputed(nameOf(first), () => {
      const all = new Map([[nameOf(first), first]]);
      // A loop over a map also meets the entries that it adds.
      for (const name of all.keys()) for (const { own } of this.successors.get(name) ?? []) all.set(nameOf(own), own);
      return [...all.values()].flatMap((one) => this.rowsOf(one)).sort((a, b) => this.lastUsed(a) - this.lastUsed(b));
    });
  }

  /** A session was last used when something was said in it, or else when it was made as a copy. */
  lastUsed(session: Dated): number {
    return Math.max(session.updated, this.links.get(nameOf(session))?.at ?? 0);
  }

  /** Whether a later session of its thread stands for it, among those that pass a test. */
  isFolded(session: Member, passes: (member: Member) => boolean): boolean {
    if (!this.has(session)) return false;
    return (this.members(session).findLast(passes)?.key ?? session.key) !== session.key;
  }

  /** What a session that leaves the catalog says of its thread. */
  describe(session: Member): Pick<Session, "thread" | "continuedIn" | "route"> {
    if (!this.has(session)) return { thread: session.id };
    const path = this.pathTo(session);
    const tools = path.map(({ tool }) => tool).filter((tool, at, all) => tool !== all[at - 1]);
    const next = new Set(this.successors.get(nameOf(session))?.map(({ own }) => nameOf(own)));
    const continuedIn = this.members(session).findLast((member) => next.has(nameOf(member)))?.id;
    return { thread: path[0].id, continuedIn, route: tools.length > 1 ? tools : undefined };
  }

  /** A session's turns, less those that it repeats from a session which is still there to be counted. */
  ownTurns(session: Member): number {
    const link = this.links.size > 0 ? this.links.get(nameOf(session)) : undefined;
    const isRepeat =
      link &&
      this.pathTo(session)
        .slice(0, -1)
        .some((one) => this.rowsOf(one).length > 0);
    return isRepeat ? Math.max(0, session.turns - link.turns) : session.turns;
  }

  private add(link: Link): void {
    if (nameOf(link.own) !== nameOf(link.from)) this.links.set(nameOf(link.own), link);
  }
}

/** Without the handoffs, a session's path is one conversation under each id that `cw migrate` and `cw pull` gave it. */
export class CopyGraph extends ThreadGraph {
  constructor(copyLinks: CopyLink[]) {
    super([], copyLinks, () => []);
  }

  /** Gives the same text for a session and for each copy of it in which nothing has been said. */
  versionOf(session: Dated & Pick<Session, "key">): string {
    return this.has(session) ? `${nameOf(this.pathTo(session)[0])} ${session.updated}` : session.key;
  }

  /** Whether a session was copied from another, at any remove, and nothing has been said in that one since. */
  holdsAllOf(session: Named, original: Dated): boolean {
    const links = this.pathTo(session).flatMap((one) => this.links.get(nameOf(one)) ?? []);
    return links.some(({ from, at }) => nameOf(from) === nameOf(original) && original.updated <= at);
  }

  /** Gives a session and its copies as one, the one that was used last, with the turns that each of them added. */
  countedOnce<Counted extends Dated & Pick<Session, "turns">>(sessions: Counted[]): Counted[] {
    const { alone = [], copied = [] } = Object.groupBy(sessions, (one) => (this.has(one) ? "copied" : "alone"));
    copied.sort((a, b) => this.lastUsed(b) - this.lastUsed(a));
    for (const copies of Map.groupBy(copied, (one) => nameOf(this.pathTo(one)[0])).values())
      alone.push({ ...(copies[0] as Counted), turns: copies.reduce((sum, { turns }) => sum + turns, 0) });
    return alone;
  }
}
