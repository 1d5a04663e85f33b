import { closeSync, fsyncSync, openSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { toPairs } from "../../../agents/adapters/imported/pairs";
import { messagesOf } from "../../../catalog/archive";
import type { Catalog } from "../../../catalog/catalog";
import { checkoutChain, type Filter, listSessions } from "../../../catalog/sessions";
import { Draft } from "../../../platform/drafts";
import { CwError } from "../../../platform/errors";
import { statOf } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import { keepFromGit } from "../../../platform/ignored-folder";
import type { Session } from "../../../session/model";
import { portableId, sanitize } from "../../../session/text";

export const CORPUS_FILE = "qa.jsonl";
/** A project keeps its own export in this folder, as it does with crossmem. */
export const CORPUS_FOLDER = ".crossmem";

export interface Exported {
  path: string;
  sessions: number;
  pairs: number;
}

/** Archives sessions together and on every core, which reading them one by one would not. */
export async function archiveAll(catalog: Catalog, sessions: Session[]): Promise<void> {
  await catalog.refresh({ sources: sessions.flatMap(({ source }) => source ?? []) });
}

/** Sorts sessions by id, which an import leaves as it is. The format has no tool or profile, so a repeated id is numbered. */
function byExportedId(sessions: Session[]): [string, Session][] {
  return [...Map.groupBy(sessions, ({ id }) => portableId(id))]
    .flatMap(([id, same]) => same.map((session, at): [string, Session] => [at ? `${id}-${at + 1}` : id, session]))
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

/** A session that records no time at all goes by its file's, which would give a pair another time in each export. */
function recordedStart({ started, source }: Session): number {
  return started === source?.mtime ? 0 : started;
}

/** A project's own `qa.jsonl` lies among its files, where the next `git add` would take it. */
export function hideFromGit(host: Host, directory: string): Promise<void> {
  return keepFromGit(host, checkoutChain(directory)[0], join(directory, CORPUS_FOLDER, CORPUS_FILE));
}

/** Writes `qa.jsonl` in a folder, one turn in memory at a time. The file appears only when it is whole. */
export async function exportCorpus(
  catalog: Catalog,
  folder: string,
  { mask, inProject, ...filter }: Filter & { mask: boolean; limit?: number; inProject: boolean },
): Promise<Exported> {
  if (statOf(folder)?.isFile()) throw new CwError(`${folder} is a file`, `name the folder to put ${CORPUS_FILE} in`);
  const sessions = await listSessions(catalog, filter);
  if (sessions.length === 0) throw new CwError("no session matches, so nothing was written", "cw lists what there is");
  if (inProject) await hideFromGit(catalog.host, dirname(folder));
  if (mask) await archiveAll(catalog, sessions);
  const exported = { path: join(folder, CORPUS_FILE), sessions: sessions.length, pairs: 0 };
  using draft = new Draft(exported.path);
  const file = openSync(draft.path, "w", 0o600);
  try {
    for (const [at, [id, session]] of byExportedId(sessions).entries()) {
      const messages = await messagesOf(catalog, session, { mask: mask || !session.source });
      const times = { started: recordedStart(session), updated: session.updated };
      for (const pair of toPairs(id, sanitize(session.cwd), messages, times)) {
        writeFileSync(file, `${JSON.stringify(pair)}\n`);
        exported.pairs++;
      }
      catalog.observer.progress?.(at + 1, sessions.length);
    }
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
  draft.finish();
  return exported;
}
