// Companion (known from its public source) is a web page in front of Claude Code and Codex. It gives each session an id
// of its own, which names its files and its page, and learns the agent's id once the agent has started.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { listDir, readJsonIfValid } from "../../platform/files";
import type { Host } from "../../platform/host";
import type { Session } from "../../session/model";
import { child } from "../kit/scan";
import { recordedSessions } from "./companion-recordings";

const DEFAULT_PORT = 3456;

function companionFolder(host: Host): string {
  return host.env.COMPANION_HOME || child(host.home, ".companion");
}

function codexFolder(host: Host): string {
  return child(companionFolder(host), "codex-home");
}

/** Companion runs each Codex session with a CODEX_HOME of its own, named by Companion's id. */
export function companionCodexRoots(host: Host): string[] {
  const folder = codexFolder(host);
  return existsSync(folder) ? listDir(folder).map((id) => child(folder, id)) : [];
}

/** Each pair is the agent's id and Companion's. The file is temporary, so a restart may have removed it. */
function launchedSessions({ env, platform }: Host): [string, string][] {
  const temporary = platform === "win32" ? env.TEMP : env.TMPDIR || "/tmp";
  const folder = env.COMPANION_SESSION_DIR || (temporary && join(temporary, "vibe-sessions"));
  const launched =
    folder && readJsonIfValid<{ sessionId?: string; cliSessionId?: string }[]>(join(folder, "launcher.json"));
  if (!Array.isArray(launched)) return [];
  return launched.flatMap((one) => (one?.cliSessionId && one.sessionId ? [[one.cliSessionId, one.sessionId]] : []));
}

/** The result looks up Companion's id for a session. It is undefined in a home where Companion has never run. */
export async function companionIds(host: Host): Promise<((session: Session) => string | undefined) | undefined> {
  const folder = companionFolder(host);
  if (!existsSync(folder)) return undefined;
  const recorded = await recordedSessions(host, host.env.COMPANION_RECORDINGS_DIR || child(folder, "recordings"));
  const ids = new Map([...recorded, ...launchedSessions(host)]);
  const codex = join(codexFolder(host));
  return ({ root, id }) => {
    const found = dirname(root) === codex ? basename(root) : ids.get(id);
    return typeof found === "string" && /^[\w-]+$/.test(found) ? found : undefined;
  };
}

export function companionUrl(host: Host, id: string): string {
  return `http://localhost:${Number(host.env.COMPANION_PORT) || DEFAULT_PORT}/#/session/${id}`;
}
