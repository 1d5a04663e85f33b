// What a judge answered beyond the task in hand waits in the cache for the command that wants it. No agent's title, no
// vault and no memory therefore changes unasked.
import { rmSync } from "node:fs";
import type { Catalog } from "../../../catalog/catalog";
import { unlessUnwritable } from "../../../platform/errors";
import { readJsonIfValid, writeAtomic } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import { cachePath } from "../../../platform/own-files";
import type { Session } from "../../../session/model";
import type { Findings } from "../memory/model";
import type { Section } from "../notes/markdown";
import type { Judge } from "./judge";

export interface Answers {
  title: string;
  summary: string;
  note: Section[];
  memories: Findings;
}

interface Prepared {
  /** This was the session's `updated` when the judge read it. */
  covers: number;
  judge: string;
  answers: Partial<Answers>;
}

const FOLDER = "answers";

function pathOf(host: Host, { key }: Session): string {
  return cachePath(host, FOLDER, `${Bun.SHA256.hash(key, "hex").slice(0, 32)}.json`);
}

function read(host: Host, judge: Judge, session: Session): Prepared | undefined {
  const prepared = readJsonIfValid<Prepared>(pathOf(host, session));
  return prepared?.covers === session.updated && judge.includes(prepared.judge) ? prepared : undefined;
}

function write(catalog: Catalog, session: Session, prepared: Prepared): void {
  const path = pathOf(catalog.host, session);
  // cw forget may have run while the judge was reading.
  const isKept = Object.keys(prepared.answers).length > 0 && !catalog.forgotten.has(session);
  unlessUnwritable(() =>
    isKept ? writeAtomic(path, JSON.stringify(prepared), { disposable: true }) : rmSync(path, { force: true }),
  );
}

/** Gives the answers that one of these judges gave on the session as it now stands. */
export function preparedFor({ host }: Catalog, judge: Judge, session: Session): Partial<Answers> {
  return read(host, judge, session)?.answers ?? {};
}

/** An answer serves once, so that whoever asks again gets a new one. */
export function takePrepared<Name extends keyof Answers>(
  catalog: Catalog,
  judge: Judge,
  session: Session,
  name: Name,
): Answers[Name] | undefined {
  const prepared = read(catalog.host, judge, session);
  const answer = prepared?.answers?.[name];
  if (!prepared || answer === undefined) return undefined;
  delete prepared.answers[name];
  write(catalog, session, prepared);
  return answer;
}

export function keepPrepared(catalog: Catalog, judge: Judge, session: Session, answers: Partial<Answers>): void {
  const all = { ...preparedFor(catalog, judge, session), ...answers };
  write(catalog, session, { covers: session.updated, judge: judge.answeredBy, answers: all });
}

/** A session may have had other keys, and its runs have their own, so forgetting one drops every answer. */
export function dropPrepared(host: Host): void {
  rmSync(cachePath(host, FOLDER), { recursive: true, force: true });
}
