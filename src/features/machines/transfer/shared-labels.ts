// A session that several machines hold has one name and one mark. The change that was synced last stands.
import * as z from "zod";
import type { Catalog } from "../../../catalog/catalog";
import { listSessions } from "../../../catalog/sessions";
import { describeError } from "../../../platform/errors";
import type { Host } from "../../../platform/host";
import { lock } from "../../../platform/lock";
import { dataPath } from "../../../platform/own-files";
import { isObject, VersionedRecord } from "../../../platform/versioned";
import type { Session } from "../../../session/model";
import { markSessions } from "../../tidy/marks";
import { renameSession } from "../../tidy/rename";
import { Copies } from "../copies";
import { distinctBy, fleetKey } from "../identity";
import { entrySchema } from "../machine-index";
import { type IndexEntry, markOf, nameOf } from "../own-index";

const KINDS = ["name", "mark"] as const;
type Kind = (typeof KINDS)[number];

/** A label is kept as a hash, so that `cw forget` has no text to erase here, with the time at which it was first seen. */
type Labels = Record<string, Partial<Record<Kind, [hash: number, seen: number]>>>;

const LABELS = new VersionedRecord<{ labels: Labels }>(1, ({ labels }) => isObject(labels));

const labelledSchema = entrySchema.extend({ labelled: z.object({ name: z.number(), mark: z.number() }).partial() });

function hashOf(label: string | undefined): number {
  return label ? Bun.hash.crc32(label) : 0;
}

function hashesOf(catalog: Catalog, session: Session): Record<Kind, number> {
  return { name: hashOf(nameOf(catalog, session)), mark: hashOf(markOf(session)) };
}

async function withLabels<Result>(host: Host, use: (labels: Labels) => Result | Promise<Result>): Promise<Result> {
  using _ = await lock(dataPath(host, "synced-labels.lock"));
  const path = dataPath(host, "synced-labels.json");
  const { labels = {} } = LABELS.read(path) ?? {};
  const before = JSON.stringify(labels);
  const result = await use(labels);
  if (JSON.stringify(labels) !== before) LABELS.write(path, { labels });
  return result;
}

/** Dates the labels that have changed here. Gives the latest copy of each conversation, by the key that all machines use. */
function noteChanges(catalog: Catalog, labels: Labels, sessions: Session[]): Map<string, Session> {
  const copies = new Copies(catalog);
  const latestFirst = sessions.toSorted((a, b) => Number(!b.continuedIn) - Number(!a.continuedIn));
  const latest = new Map(distinctBy(latestFirst, (one) => copies.keyOf(one)).map((one) => [copies.keyOf(one), one]));
  for (const [key, session] of latest) {
    const hashes = hashesOf(catalog, session);
    for (const kind of KINDS) {
      const [hash = 0, seen = 0] = labels[key]?.[kind] ?? [];
      // The label that is replaced may have been dated by a clock that runs ahead of this one.
      if (hashes[kind] !== hash)
        labels[key] = { ...labels[key], [kind]: [hashes[kind], Math.max(Date.now(), seen + 1)] };
    }
  }
  return latest;
}

/** Adds to an index's entries when each one's name and mark last changed. */
export function dateLabels(catalog: Catalog, sessions: Session[], entries: IndexEntry[]): Promise<IndexEntry[]> {
  return withLabels(catalog.host, (labels) => {
    const dates = new Map<string, IndexEntry["labelled"]>();
    for (const [key, session] of noteChanges(catalog, labels, sessions))
      if (labels[key]) dates.set(fleetKey(session), { name: labels[key].name?.[1], mark: labels[key].mark?.[1] });
    return entries.map((entry) => ({ ...entry, labelled: dates.get(fleetKey(entry)) }));
  });
}

/** What a session came with when it was pulled is no change of the user's, and must not outrank one made elsewhere. */
export function noteInherited(catalog: Catalog, session: Session, inherited: Record<Kind, boolean>): Promise<void> {
  const [key, hashes] = [new Copies(catalog).keyOf(session), hashesOf(catalog, session)];
  return withLabels(catalog.host, (labels) => {
    for (const kind of KINDS.filter((one) => inherited[one] && hashes[one]))
      labels[key] = { ...labels[key], [kind]: [hashes[kind], labels[key]?.[kind]?.[1] ?? 0] };
  });
}

async function adopt(
  catalog: Catalog,
  session: Session,
  kind: Kind,
  entry: z.output<typeof entrySchema>,
): Promise<void> {
  if (kind === "name") await renameSession(catalog, session, entry.title);
  else await markSessions(catalog, [session], entry.mark ?? markOf(session) ?? "pinned", entry.mark !== undefined);
}

/** Gives the sessions here any later names and marks that other machines' entries have, and counts those. */
export async function adoptLabels(catalog: Catalog, entries: unknown[]): Promise<number> {
  const labelled = entries.filter((raw) => isObject(raw) && raw.labelled);
  const offers = labelled.flatMap((raw) => labelledSchema.safeParse(raw).data ?? []);
  if (offers.length === 0) return 0;
  const sessions = await listSessions(catalog);
  return withLabels(catalog.host, async (labels) => {
    const latest = noteChanges(catalog, labels, sessions);
    let adopted = 0;
    for (const entry of offers) {
      const key = fleetKey({ tool: entry.tool, id: entry.lineage?.first ?? entry.id });
      const session = latest.get(key);
      for (const kind of KINDS) {
        const [[hash = 0, seen = 0] = [], changed = 0] = [labels[key]?.[kind], entry.labelled[kind]];
        // No agent has a way to take a name away.
        if (!session || changed <= seen || (kind === "name" && !entry.named)) continue;
        const theirs = hashOf(kind === "name" ? entry.title : entry.mark);
        try {
          if (theirs !== hash) await adopt(catalog, session, kind, entry);
          labels[key] = { ...labels[key], [kind]: [theirs, changed] };
          adopted += Number(theirs !== hash);
        } catch (error) {
          catalog.notices.add(`${session.tool} session ${session.id} keeps its ${kind}: ${describeError(error)}`);
        }
      }
    }
    return adopted;
  });
}
