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

async function overSsh(host: Host, session: RemoteSession): Promise<PortableSession> {
  const request: PeerRequest = { version: 1, ask: "session", tool: session.tool, id: session.id };
  using scratch = scratchFolder(cachePath(host, "scratch"));
  const path = join(scratch.path, "incoming.jsonl");
  writeFileSync(path, "", { mode: 0o600 });
  await remoteAt(host, session.ssh ?? session.machine).ask(["peer"], {
    input: JSON.stringify(request),
    maxBytes: MAX_PORTABLE_BYTES,
    timed: "silence",
    onOutput: (chunk) => appendFileSync(path, chunk),
  });
  return await readPortableSession(path, session);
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

async function bestCopy(catalog: Catalog, session: RemoteSession): Promise<PortableSession> {
  const mirrored = await newestMirrored(catalog, session);
  if (mirrored && !session.ssh && mirrored.session.updated >= session.updated) return mirrored;
  try {
    return await overSsh(catalog.host, session);
  } catch (error) {
    if (!mirrored || !(error instanceof CwError)) throw error;
    catalog.notices.add(`${error.message}, so the synced copy is used`);
    return mirrored;
  }
}

/** Gets a session from its machine, or from what `cw sync --pull` brought. `messagesOf` then works on it. */
export async function fetchSession(catalog: Catalog, session: RemoteSession): Promise<PortableSession> {
  const fetched = await bestCopy(catalog, session);
  catalog.fetched.set(fetched.session.key, fetched.messages);
  return fetched;
}
