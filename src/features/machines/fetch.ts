import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Catalog } from "../../catalog/catalog";
import { scratchFolder } from "../../platform/drafts";
import { CwError, describeError } from "../../platform/errors";
import type { Host } from "../../platform/host";
import { cachePath } from "../../platform/own-files";
import type { RemoteSession } from "../../session/model";
import { type Bundle, MAX_BUNDLE_BYTES, readBundle } from "./bundle";
import { dumpedCopies } from "./dump";
import type { PeerRequest } from "./peer";
import { remoteAt } from "./targets";

async function overSsh(host: Host, session: RemoteSession): Promise<Bundle> {
  const request: PeerRequest = { version: 1, ask: "session", tool: session.tool, id: session.id };
  using scratch = scratchFolder(cachePath(host, "scratch"));
  const path = join(scratch.path, "incoming.jsonl");
  writeFileSync(path, "", { mode: 0o600 });
  await remoteAt(host, session.ssh ?? session.machine).ask(["peer"], {
    input: JSON.stringify(request),
    maxBytes: MAX_BUNDLE_BYTES,
    timed: "silence",
    onOutput: (chunk) => appendFileSync(path, chunk),
  });
  return await readBundle(path, session);
}

/** A copy that cannot be read is reported, and the machine itself may still answer. */
async function newestDumped(catalog: Catalog, session: RemoteSession): Promise<Bundle | undefined> {
  let newest: Bundle | undefined;
  for (const path of dumpedCopies(catalog.host, session)) {
    try {
      const bundle = await readBundle(path, session);
      if (bundle.session.updated >= (newest?.session.updated ?? 0)) newest = bundle;
    } catch (error) {
      catalog.notices.add(`skipped ${path}: ${describeError(error)}`);
    }
  }
  return newest;
}

async function bestBundle(catalog: Catalog, session: RemoteSession): Promise<Bundle> {
  const dumped = await newestDumped(catalog, session);
  if (dumped && !session.ssh && dumped.session.updated >= session.updated) return dumped;
  try {
    return await overSsh(catalog.host, session);
  } catch (error) {
    if (!dumped || !(error instanceof CwError)) throw error;
    catalog.notices.add(`${error.message}, so the synced copy is used`);
    return dumped;
  }
}

/** Gets a session from its machine, or from what `cw sync --pull` brought. `messagesOf` then works on it. */
export async function fetchSession(catalog: Catalog, session: RemoteSession): Promise<Bundle> {
  const bundle = await bestBundle(catalog, session);
  catalog.fetched.set(bundle.session.key, bundle.messages);
  return bundle;
}
