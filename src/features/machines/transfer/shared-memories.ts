// A machine offers the memories that were made on it. Another keeps each for as long as it stays on offer.
import * as z from "zod";
import { lineSchema } from "../../../agents/formats/portable";
import type { Catalog } from "../../../catalog/catalog";
import { projectOf } from "../../../catalog/sessions";
import type { Host } from "../../../platform/host";
import { dataPath } from "../../../platform/own-files";
import { isObject, VersionedRecord } from "../../../platform/versioned";
import { timeOf } from "../../../session/text";
import { CATEGORY_NAMES, isPersonal, MAX_MEMORY_CHARS } from "../../knowledge/memory/model";
import { MemoryStore, type Statement } from "../../knowledge/memory/store";
import { Directories, nearbyDirectories, placeSchema } from "../directories";
import { entrySchema } from "../machine-index";

const MAX_MEMORIES = 20_000;

const offerSchema = z.object({
  category: z.enum(CATEGORY_NAMES),
  text: lineSchema(MAX_MEMORY_CHARS).refine(Boolean),
  stated: z.number().transform(timeOf),
  /** A memory about the user has no project. */
  project: placeSchema.optional(),
  sessions: z.array(entrySchema.pick({ tool: true, id: true })),
});

export type OfferedMemory = z.output<typeof offerSchema>;

interface Received {
  id: string;
  /** This is the folder of the machine that it came from. */
  from: string;
  /** It came with this many mentions. It is this machine's own if it was here before, or has been stated here since. */
  mentions: number;
}

/** The key is a hash of what was offered, which keeps one offer from being counted at every sync. */
const RECEIVED = new VersionedRecord<{ received: Record<string, Received> }>(1, ({ received }) => isObject(received));

function receivedPath(host: Host): string {
  return dataPath(host, "synced-memories.json");
}

function readReceived(host: Host): Map<string, Received> {
  return new Map(Object.entries(RECEIVED.read(receivedPath(host))?.received ?? {}));
}

/** Gives the ids of the memories that are here only because some entries brought them. */
function borrowedIds(store: MemoryStore, entries: Iterable<Received>): Set<string> {
  const mentions = new Map(store.list().map((memory) => [memory.id, memory.mentions]));
  return new Set([...entries].flatMap((entry) => (mentions.get(entry.id) === entry.mentions ? entry.id : [])));
}

export async function offeredMemories(host: Host): Promise<OfferedMemory[]> {
  using store = MemoryStore.existing(host);
  if (!store) return [];
  const borrowed = borrowedIds(store, readReceived(host).values());
  const directories = new Directories(host);
  const offers: OfferedMemory[] = [];
  for (const { id, category, text, stated, project, sessions } of store.list()) {
    if (borrowed.has(id)) continue;
    const place = project === null ? undefined : await directories.describe(project);
    offers.push({ category, text, stated, project: place, sessions: sessions.map(({ tool, id }) => ({ tool, id })) });
  }
  return offers;
}

/** Gives a way to the root that a project has here. One that is not here yet is looked for again at the next sync. */
function projectFinder(catalog: Catalog): (offer: OfferedMemory) => Promise<string | undefined> {
  const directories = new Directories(catalog.host);
  const found = new Map<string, Promise<string | undefined>>();
  return async ({ category, project = {} }) => {
    if (isPersonal(category)) return "";
    const find = (): Promise<string | undefined> => directories.find(project, () => nearbyDirectories(catalog));
    const directory = await found.getOrInsertComputed(JSON.stringify(project), find);
    return directory && projectOf(directory).root;
  };
}

function keep(store: MemoryStore, statement: Statement, { sessions }: OfferedMemory, from: string): Received {
  const [session, ...others] = sessions.map(({ tool, id }) => ({ key: `${tool}:@${from}:${id}`, tool, id }));
  const { id, isNew } = store.remember({ ...statement, session });
  for (const other of others) store.confirm(id, { ...statement, session: other });
  return { id, from, mentions: isNew ? 1 + others.length : 0 };
}

/** Brings the memories here into step with what machines offer, by folder, and counts the new ones. The caller holds the mirror's lock. */
export async function adoptMemories(catalog: Catalog, offered: Map<string, unknown[]>): Promise<number> {
  const { host, forgotten } = catalog;
  const received = readReceived(host);
  const offers = new Map<string, { offer: OfferedMemory; from: string }>();
  for (const [from, list] of offered) {
    for (const offer of list.slice(0, MAX_MEMORIES).flatMap((raw) => offerSchema.safeParse(raw).data ?? [])) {
      const key = Bun.hash(JSON.stringify([offer.project?.repository ?? offer.project?.fromHome, offer.text])).toString(
        36,
      );
      if (!offer.sessions.some(forgotten.has)) offers.set(key, { offer, from });
    }
  }
  const withdrawn = [...received].filter(([key, { from }]) => offered.has(from) && !offers.has(key));
  const fresh = [...offers].filter(([key]) => !received.has(key));
  if (withdrawn.length + fresh.length === 0) return 0;

  const projectFor = projectFinder(catalog);
  const roots: (string | undefined)[] = [];
  for (const [, { offer }] of fresh) roots.push(await projectFor(offer));
  using store = new MemoryStore(host);
  return store.atomically(() => {
    store.remove([
      ...borrowedIds(
        store,
        withdrawn.map(([, entry]) => entry),
      ),
    ]);
    for (const [key] of withdrawn) received.delete(key);
    let added = 0;
    for (const [at, [key, { offer, from }]] of fresh.entries()) {
      const project = roots[at];
      if (project === undefined) continue;
      const statement = { category: offer.category, text: offer.text, project, time: offer.stated };
      if (store.wasDismissed(statement)) continue;
      const entry = keep(store, statement, offer, from);
      received.set(key, entry);
      added += Number(entry.mentions > 0);
    }
    RECEIVED.write(receivedPath(host), { received: Object.fromEntries(received) });
    return added;
  });
}
