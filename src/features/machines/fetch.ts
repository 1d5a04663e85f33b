import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Catalog } from "../../catalog/catalog";
import { scratchFolder } from "../../platform/drafts";
import { CwError, describeError } from "../../platform/errors";
import type { Host } from "../../platform/host";
import { cachePath } from "../../platform/own-files";
import type { RemoteSession } from "../../session/model";
import { mirroredCopies } from "./mirror";
import type { PeerRequest } from "./peer";
import { MAX_PORTABLE_BYTES, type PortableSession, readPortableSession } from "./portable-session";
import { remoteAt } from "./targets";

/** A caller that wants the session's original gives this, which gets the file with the peer's whole answer. */
type OnAnswer = (path: string) => Promise<void>;

async function overSsh(host: Host, session: RemoteSession, onAnswer?: OnAnswer): Promise<PortableSession> {
  // cw 0.1.0 ignores the last field, and sends only the messages.
  const request: PeerRequest = { version: 1, ask: "session", tool: session.tool, id: session.id, original: !!onAnswer };
  using scratch = scratchFolder(cachePath(host, "scratch"));
  const path = join(scratch.path, "incoming.jsonl");
  writeFileSync(path, "", { mode: 0o600 });
  await remoteAt(host, session.ssh ?? session.machine).ask(["peer"], {
    input: JSON.stringify(request),
    maxBytes: MAX_PORTABLE_BYTES,
    timed: "silence",
    onOutput: (chunk) => appendFileSync(path, chunk),
  });
  const fetched = await readPortableSession(path, session);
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

async function bestCopy(catalog: Catalog, session: RemoteSession, onAnswer?: OnAnswer): Promise<PortableSession> {
  const mirrored = await newestMirrored(catalog, session);
  if (mirrored && !session.ssh && mirrored.session.updated >= session.updated) return mirrored;
  try {
    return await overSsh(catalog.host, session, onAnswer);
  } catch (error) {
    if (!mirrored || !(error instanceof CwError)) throw error;
    catalog.notices.add(`${error.message}, so the synced copy is used`);
    return mirrored;
  }
}

/** Gets a session from its machine, or from what `cw sync --pull` brought. `messagesOf` then works on it. */
export async function fetchSession(
  catalog: Catalog,
  session: RemoteSession,
  onAnswer?: OnAnswer,
): Promise<PortableSession> {
  const fetched = await bestCopy(catalog, session, onAnswer);
  catalog.fetched.set(fetched.session.key, fetched.messages);
  return fetched;
}
