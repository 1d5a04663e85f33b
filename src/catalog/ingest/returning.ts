// A kept session goes back to its store, as its original or rebuilt, and its copy carries on from where it was.
import { join } from "node:path";
import { requireAgent } from "../../agents/registry";
import { CwError } from "../../platform/errors";
import { isTaken, moveWhole } from "../../platform/move";
import { maskInPlace } from "../../session/mask-in-place";
import type { Message, Session, Source } from "../../session/model";
import { reinstate } from "../archive/emptied";
import { supersede } from "../archive/history";
import { messagesOfCopy } from "../archive/messages";
import { saveOriginal, TRANSCRIPT } from "../archive/originals";
import {
  keptFiles,
  type OriginalFile,
  pathOfFile,
  portablePath,
  Stage,
  type StagedCopy,
  stageCopy,
} from "../archive/staging";
import type { Catalog } from "../catalog";
import { filesOfOriginal, piecesOf } from "./take-original";
import { archiveSources } from "./writer";

function requireCopy(catalog: Catalog, { key }: Session): number {
  const copy = reinstate(catalog, key);
  if (!copy) throw new CwError("the archive holds nothing of this session", "run cw to list again");
  return copy;
}

/** Lays out a copy's original with those of the runs that are parts of it. The session itself comes first. */
export function stageFamily(catalog: Catalog, stage: Stage, copy: number): StagedCopy[] {
  const own = stageCopy(catalog, stage, copy);
  if (!own) return [];
  const { source } = catalog.archive.copy(copy);
  const ids = catalog.table.family(source).filter((id) => id !== source.id);
  const runs = ids.flatMap((id) => catalog.table.copyOf({ ...source, id }) ?? []);
  return [own, ...runs.flatMap((run) => stageCopy(catalog, stage, run) ?? [])];
}

/**
 * The copy is first read afresh from the masked files, so that they are no rewrite to the refresh that finds them. The
 * transcript goes last, so the agent never sees a session with parts missing. A file that is there already stays.
 */
async function putBack(catalog: Catalog, stage: Stage, { copy, source: staged, original }: StagedCopy): Promise<void> {
  const { source, overview } = catalog.archive.copy(copy);
  const target = { ...source, path: join(source.root, original.path) };
  requireAgent(source.tool).originals?.prepare?.(staged, target, overview, catalog.host);
  await archiveSources(catalog, [source], { original: staged });
  saveOriginal(catalog.db, catalog.table.copyOf(source) ?? copy, original);
  const others = Object.keys(original.files).filter((name) => name !== TRANSCRIPT);
  for (const path of [...others, TRANSCRIPT].map((name) => pathOfFile(original, name)))
    if (!isTaken(join(source.root, path))) moveWhole(stage.place(path), join(source.root, path));
}

/** Puts a kept session's own files back, with those of its runs. It gives false if the archive does not have them all. */
export async function restoreOriginal(catalog: Catalog, session: Session): Promise<boolean> {
  using _ = await catalog.lock();
  using stage = new Stage(catalog.host);
  const [own, ...runs] = stageFamily(catalog, stage, requireCopy(catalog, session));
  if (!own) return false;
  const path = join(session.root, own.original.path);
  if (isTaken(path)) throw new CwError(`${path} is there again`, "run cw to list again");
  const isGone = ({ source, original }: StagedCopy): boolean =>
    !catalog.storeOf(session)?.find(source.id) && !isTaken(join(session.root, original.path));
  for (const staged of [...runs.filter(isGone), own]) await putBack(catalog, stage, staged);
  return true;
}

/**
 * Gives a kept session's messages to rebuild it from, and has the transcript that is then written taken for them. So
 * the copy keeps its tool calls, edits and tokens, and gains whatever is said afterwards.
 */
export async function beginRebuild(catalog: Catalog, session: Session): Promise<Iterable<Message>> {
  using _ = await catalog.lock();
  const { archive, db } = catalog;
  let copy = requireCopy(catalog, session);
  const live = new Set<number>();
  let until = archive.copy(copy).overview.started;
  for (const { turn, time } of messagesOfCopy(catalog, copy)) {
    if (turn > 0) live.add(turn);
    until = Math.max(until, time);
  }
  db.transaction(() => {
    // An original that lacks the last turns still has the images and reasoning of the others, so it is set apart.
    if (archive.hasOriginal(copy)) {
      const withOriginal = copy;
      copy = archive.clone(archive, withOriginal, { withOriginal: false });
      supersede(archive, withOriginal);
    }
    const rebuilding = { until, live: [...live].sort((a, b) => a - b), abandoned: archive.abandoned(copy) };
    archive.saveProgress(copy, { ...archive.progress(copy), rebuilding });
  }).immediate();
  return messagesOfCopy(catalog, copy);
}

async function liveFiles(source: Source): Promise<OriginalFile[] | undefined> {
  const paths = (await filesOfOriginal(source))?.values();
  return paths
    ?.map((path) => ({
      path: portablePath(source.root, path),
      pieces: piecesOf(path, 0).map((piece) => maskInPlace(path, piece)),
    }))
    .toArray();
}

/** Gives the masked files of a session and its runs: from the store if it is live, and otherwise from the archive. */
export async function originalFiles(catalog: Catalog, session: Session): Promise<OriginalFile[] | undefined> {
  const filesOf = async (id: string): Promise<OriginalFile[] | undefined> => {
    const source = catalog.storeOf(session)?.find(id);
    if (source) return id === session.id || source.parent ? liveFiles(source) : undefined;
    const copy = catalog.ifReadable(() => catalog.table.copyOf({ ...session, id }));
    return copy && (id === session.id || catalog.archive.copy(copy).source.parent)
      ? keptFiles(catalog, copy)
      : undefined;
  };
  const own = await filesOf(session.id);
  return own?.concat((await Promise.all(session.children.map(filesOf))).flatMap((files) => files ?? []));
}
