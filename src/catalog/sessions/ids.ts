import { existsSync, realpathSync } from "node:fs";
import { expandPath, type Host, tildePath } from "../../platform/host";
import type { Session, Source } from "../../session/model";
import type { Catalog } from "../catalog";

const SHORT_ID_CHARS = 8;

/** A place says which session of which store is meant. */
export type Place = Pick<Source, "tool" | "root" | "id">;

/** The root is written from `~`, so that cw's data still fits after its home folder has moved. */
export function sessionKey(host: Host, { tool, root, id }: Place): string {
  return `${tool}:${tildePath(host, root)}:${id}`;
}

/** A root and an id may both hold colons, so a key can stand for more than one place. */
export function placesOfKey(key: string): Place[] {
  const [tool = "", ...parts] = key.split(":");
  return parts.slice(1).map((_, at) => ({
    tool,
    root: parts.slice(0, at + 1).join(":"),
    id: parts.slice(at + 1).join(":"),
  }));
}

/** Tells whether two roots, which may be written from `~`, lead to one store. */
export function isSameStore(host: Host, one: string, other: string): boolean {
  const [a, b] = [expandPath(host, one), expandPath(host, other)];
  return a === b || (existsSync(a) && existsSync(b) && realpathSync(a) === realpathSync(b));
}

/** A UUID or a long random word is the same session in whatever store it is. A date or a counter need not be. */
export function isGlobalId(id: string): boolean {
  return /[\da-f]{8}(?:-[\da-f]{4}){3}-|[\da-z]{16}/i.test(id);
}

/** An id less the prefix that all of its agent's ids share. */
export function bareId(id: string): string {
  return id.startsWith("ses") ? id.replace(/^ses(?:sion|s)?_/, "") : id;
}

export function idMatches(id: string, prefix: string): boolean {
  return id.startsWith(prefix) || bareId(id).startsWith(prefix);
}

/** For each session's id, the shortest prefix of at least 8 characters that no other id in any store starts with. */
export function shortIds(catalog: Catalog, sessions: (Pick<Session, "id"> & Partial<Session>)[]): Map<string, string> {
  const rivals = new Map<string, Set<string>>();
  for (const bare of sessions.map(({ id }) => bareId(id)))
    rivals.getOrInsertComputed(bare.slice(0, SHORT_ID_CHARS), () => new Set()).add(bare);
  const oneOfEach = [...rivals.values()].map(([first]) => first as string);
  // Two characters rule out most ids, and cost less than cutting and hashing eight.
  const openingOf = (bare: string): number => ((bare.charCodeAt(0) << 7) ^ bare.charCodeAt(1)) & 0x3fff;
  const isOpening = new Uint8Array(0x4000);
  for (const start of rivals.keys()) isOpening[openingOf(start)] = 1;
  const consider = (id: string): void => {
    const bare = bareId(id);
    if (isOpening[openingOf(bare)]) rivals.get(bare.slice(0, SHORT_ID_CHARS))?.add(bare);
  };
  const histories = sessions.some(({ hidden }) => hidden === "prompts-only") ? catalog.promptStores() : [];
  // After a refresh, the table has the id of every session that can be read.
  for (const store of catalog.isRefreshed ? [] : [...catalog.stores(), ...histories])
    for (const source of store.sources.values()) consider(source.id);
  for (const id of catalog.ifReadable(() => catalog.table.archivedRivals(oneOfEach, SHORT_ID_CHARS)) ?? [])
    consider(id);
  // cw delete and cw forget still take a forgotten session's id.
  for (const { id } of catalog.hideForgotten().places) consider(id);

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
