import { rmSync } from "node:fs";
import { join } from "node:path";
import { dropRememberedFolders } from "../../agents/kit/remembered-folders";
import { requireAgent } from "../../agents/registry";
import { archivedRows, damagedArchives, explainArchiveError } from "../../catalog/archive";
import type { Catalog } from "../../catalog/catalog";
import {
  CopyGraph,
  checkoutChain,
  eraseForgotten,
  type Forgotten,
  idMatches,
  listAsForgotten,
  type Place,
  sessionAt,
  threadOf,
} from "../../catalog/sessions";
import { sweepDrafts } from "../../platform/drafts";
import { readText } from "../../platform/files";
import { expandPath, tildePath } from "../../platform/host";
import { isTaken, removeWhole } from "../../platform/move";
import type { Session, Source } from "../../session/model";
import { exportPath, exportsFolder } from "../continue/export";
import { dropPrepared } from "../knowledge/judge/prepared";
import { citedId } from "../knowledge/memory/recall";
import { MemoryStore } from "../knowledge/memory/store";
import { writtenFrom } from "../knowledge/notes/marks";
import { distinctBy, fleetKey } from "../machines/identity";
import { offeredEntries, withdraw } from "../machines/transfer/own-mirror";
import { forgetPrompts } from "../worktrees/checkpoints/log";
import { describeTraces, type FoundTraces, findTraces, promptMarks, removeTraces, type Subject } from "./traces";
import { listTrash, lockTrash } from "./trash";

/** Finds a session of which nothing is left here but its id: one that is forgotten already, or is only in the mirror. */
export function findRemnant(catalog: Catalog, { ref, tool }: { ref: string; tool?: string }): Subject | undefined {
  const remnants = [
    ...catalog.forgotten.places.map((place) => ({ ...place, title: "" })),
    ...offeredEntries(catalog.host).map((entry) => ({ tool: entry.tool, root: "", id: entry.id, title: entry.title })),
  ].filter((one) => ref !== "" && idMatches(one.id, ref) && one.tool === (tool ?? one.tool));
  return new Set(remnants.map(({ id }) => id)).size === 1 ? remnants[0] : undefined;
}

/** Gives the sessions that a copy stands for in a table, and that have nothing of their own. */
export async function originalsBehind(catalog: Catalog, copy: Subject): Promise<Session[]> {
  const copies = new CopyGraph(catalog.copyLinks);
  if (!copy.key || !copies.has(copy)) return [];
  return (await threadOf(catalog, copy as Session)).filter((one) => copies.holdsAllOf(copy, one));
}

/** Gives a session's imported copy, or for such a copy the session that it was made from, be it live, kept or deleted. */
export async function twinsByImport(catalog: Catalog, session: Subject): Promise<Subject[]> {
  const { has } = catalog.wouldForget(session);
  const isTwin = ({ tool, root, id }: Place): boolean => tool !== session.tool && has({ tool, root, id });
  const held = [...catalog.stores().flatMap(({ sources }) => [...sources.values()]), ...archivedRows(catalog)];
  const twins: Subject[] = [];
  for (const { tool, root, id } of held.filter(isTwin)) {
    const twin = await sessionAt(catalog, { tool, root: expandPath(catalog.host, root), id });
    if (twin) twins.push(twin);
  }
  const deleted = listTrash(catalog).map((entry) => entry.session);
  return distinctBy([...twins, ...deleted.filter(isTwin)], fleetKey);
}

/** It has to come before `forget`, which erases the prompts by which some entries are known. */
export async function tracesOf(catalog: Catalog, session: Subject | Session): Promise<FoundTraces> {
  const trashed = listTrash(catalog).filter(({ tool, id }) => tool === session.tool && id === session.id);
  const marks = trashed.flatMap(({ prompts = [] }) => prompts);
  if (session.key) marks.push(...(await promptMarks(catalog, session as Session)));
  return findTraces(catalog, session, marks);
}

function liveSources(catalog: Catalog, tool: string, family: Forgotten): Source[] {
  return catalog.stores({ tools: [tool] }).flatMap(({ sources }) => [...sources.values()].filter(family.has));
}

function keptBundles({ id, cwd }: Subject): string[] {
  const path = cwd && join(checkoutChain(cwd)[0], ".crossweave", "context.md");
  return path && readText(path)?.includes(citedId(id)) ? [path] : [];
}

/**
 * Erases all that cw holds of a session and its subagents, and with `withHistories` its entries in the agent's
 * histories. They are hidden first, and whatever a second run would find them by goes last, so a kill leaks nothing.
 * The result describes every place where some of the session may remain, apart from those that go `together` with it.
 */
export async function forget(
  catalog: Catalog,
  session: Subject,
  traces: FoundTraces,
  withHistories: boolean,
  together = [session],
): Promise<string[]> {
  const { host } = catalog;
  const { tool, id } = session;
  const agent = requireAgent(tool);
  const thread = session.key ? await threadOf(catalog, session as Session) : [];
  const others = thread.filter((one) => !together.some((subject) => subject.id === one.id));
  const family = await listAsForgotten(catalog, session);
  // A sync takes the archive's lock while it holds the mirror's, so this cannot come inside the other.
  const synced = await withdraw(catalog, session);
  using _ = await lockTrash(catalog);
  if (withHistories) await removeTraces(traces);
  for (const place of family.places) rmSync(exportPath(host, place), { force: true });
  sweepDrafts(exportsFolder(host));
  dropPrepared(host);
  dropRememberedFolders(host);
  using memories = MemoryStore.existing(host);
  memories?.eraseSessions(family);
  await forgetPrompts(host, id);
  try {
    await eraseForgotten(catalog, family);
  } catch (error) {
    throw explainArchiveError(host, error);
  }
  for (const { folder, session: deleted } of listTrash(catalog)) if (family.has(deleted)) removeWhole(folder);
  const live = liveSources(catalog, tool, family).filter(({ parent }) => !parent);
  if (agent.storedByCw) for (const { path } of live) rmSync(path, { force: true });

  const files = new Set(live.flatMap((source) => [source.path, ...(agent.files?.(source) ?? [])]).filter(isTaken));
  const way =
    agent.files || agent.remover ? `cw delete ${id}, then cw forget again, erases it` : `delete it in ${agent.label}`;
  return [
    ...[...files].map((path) => `${tool}'s own copy in ${tildePath(host, path)} (${way})`),
    ...describeTraces(catalog, session, traces),
    ...keptBundles(session).map((path) => `the context that cw load saved in ${tildePath(host, path)}`),
    ...damagedArchives(host).map((path) => `whatever is in the damaged archive ${tildePath(host, path)}`),
    ...writtenFrom(catalog, session),
    ...synced,
    ...others.map((one) => `what ${one.tool} ${one.id} holds of the same thread (cw forget ${one.id} erases it)`),
    "its forks and migrated copies, and sessions that it was handed off to",
    "backups, and copies that were exported or pulled",
  ];
}
