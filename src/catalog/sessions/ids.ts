import { type Host, tildePath } from "../../platform/host";
import type { Session, Source } from "../../session/model";
import type { Catalog } from "../catalog";

const SHORT_ID_CHARS = 8;

/** The root is written from `~`, so that cw's data still fits after its home folder has moved. */
export function sessionKey(host: Host, { tool, root, id }: Pick<Source, "tool" | "root" | "id">): string {
  return `${tool}:${tildePath(host, root)}:${id}`;
}

/** An id less the prefix that all of its agent's ids share. */
export function bareId(id: string): string {
  return id.startsWith("ses") ? id.replace(/^ses(?:sion|s)?_/, "") : id;
}

export function idMatches(id: string, prefix: string): boolean {
  return id.startsWith(prefix) || bareId(id).startsWith(prefix);
}

/** For each session's id, the shortest prefix of at least 8 characters that no other id in any store starts with. */
export function shortIds(catalog: Catalog, sessions: Pick<Session, "id">[]): Map<string, string> {
  const rivals = new Map(sessions.map(({ id }) => [bareId(id).slice(0, SHORT_ID_CHARS), new Set<string>()]));
  const consider = (id: string): void => {
    const bare = bareId(id);
    rivals.get(bare.slice(0, SHORT_ID_CHARS))?.add(bare);
  };
  for (const store of catalog.stores()) for (const source of store.sources.values()) consider(source.id);
  for (const { id, copy } of catalog.ifReadable(() => catalog.table.withIdPrefixes([...rivals.keys()])) ?? [])
    if (copy) consider(id);

  return new Map(
    sessions.map(({ id }) => {
      const bare = bareId(id);
      let length = SHORT_ID_CHARS;
      for (const rival of rivals.get(bare.slice(0, SHORT_ID_CHARS)) ?? []) {
        while (rival !== bare && length < bare.length && rival.startsWith(bare.slice(0, length))) length++;
      }
      return [id, bare.slice(0, length)];
    }),
  );
}
