import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MAX_PORTABLE_BYTES } from "../../agents/formats/portable";
import type { Catalog } from "../../catalog/catalog";
import { scratchFolder } from "../../platform/drafts";
import { CwError, describeError } from "../../platform/errors";
import type { Host } from "../../platform/host";
import { cachePath } from "../../platform/own-files";
import type { RemoteSession } from "../../session/model";
import type { ViewRequest } from "../insight/bounded-view";
import { mirroredCopies } from "./mirror";
import { callPeer } from "./peer-request";
import { type PortableSession, readPortableSession } from "./portable-session";

export interface FetchOptions {
  /** A caller that wants the session's original gives this, which gets the file with the peer's whole answer. */
  onAnswer?(path: string): Promise<void>;
  /** This branch is wanted in place of the live one. */
  branch?: number;
  /** The state of the session's checkout is wanted too. */
  checkout?: boolean;
  /** Only this view is needed. All the messages may come in its place. */
  view?: Omit<ViewRequest, "mark"> & { locale?: string };
}

async function overSsh(
  host: Host,
  session: RemoteSession,
  { onAnswer, branch, checkout, view }: FetchOptions,
): Promise<PortableSession> {
  const { tool, id } = session;
  // cw 0.1.0 ignores the fields after the id, and sends only the messages of the live branch.
  const request = { ask: "session", tool, id, original: !!onAnswer, branch, checkout, view } as const;
  using scratch = scratchFolder(cachePath(host, "scratch"));
  const path = join(scratch.path, "incoming.jsonl");
  writeFileSync(path, "", { mode: 0o600 });
  await callPeer(host, session.ssh ?? session.machine, request, {
    maxBytes: MAX_PORTABLE_BYTES,
    onOutput: (chunk) => appendFileSync(path, chunk),
  });
  const fetched = await readPortableSession(path, session);
  if (fetched.branch !== branch)
    throw new CwError(`the cw on ${session.machine} cannot send another branch`, "run cw machines update");
  await onAnswer?.(path);
  return fetched;
}

/** A copy that cannot be read is reported, and the machine itself may still answer. */
async function newestMirrored(catalog: Catalog, session: RemoteSession): Promise<PortableSession | undefined> {
  let newest: PortableSession | undefined;
  for (const path of mirroredCopies(catalog.host, session)) {
    try {
      const fetched = await readPortableSession(path, session);
      if (fetched.session.updated >= (newest?.session.updated ?? 0)) newest = fetched;
    } catch (error) {
      catalog.notices.add(`skipped ${path}: ${describeError(error)}`);
    }
  }
  return newest;
}

async function bestCopy(catalog: Catalog, session: RemoteSession, options: FetchOptions): Promise<PortableSession> {
  // Only the live branch is synced.
  const readMirrored = async (): Promise<PortableSession | undefined> =>
    options.branch ? undefined : newestMirrored(catalog, session);
  const atHand = session.ssh ? undefined : await readMirrored();
  if (atHand && atHand.session.updated >= session.updated) return atHand;
  try {
    return await overSsh(catalog.host, session, options);
  } catch (error) {
    const mirrored = error instanceof CwError && (session.ssh ? await readMirrored() : atHand);
    if (!mirrored) throw error;
    catalog.notices.add(`${error.message}, so the synced copy is used`);
    return mirrored;
  }
}

/** Gets a session from its machine, or from what `cw sync --pull` brought. Unless a view came, `messagesOf` then works on it. */
export async function fetchSession(
  catalog: Catalog,
  session: RemoteSession,
  options: FetchOptions = {},
): Promise<PortableSession> {
  const fetched = await bestCopy(catalog, session, options);
  if (!fetched.view) catalog.fetched.set(fetched.session.key, fetched.messages);
  return fetched;
}
