// swapdex switches an agent between accounts, and logs each switch. Its folder also holds logins, so the timeline is
// the one file that is opened there.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { errorCode } from "../../platform/errors";
import { type Host, xdgDir } from "../../platform/host";
import { debug } from "../../platform/log";
import { readRecords } from "../../platform/records";
import type { Session } from "../../session/model";
import { oneLine } from "../../session/text";
import { applicationFolder } from "../kit/editors";

const MAX_ACCOUNT_CHARS = 40;

function timelinePath(host: Host): string {
  const root = host.env.SWAPDEX_ROOT;
  const data = host.platform === "linux" ? xdgDir(host, "DATA") : applicationFolder(host);
  return join(root ? join(root, ".local", "share") : data, "swapdex", "timeline.jsonl");
}

/** The result looks up the account that was in use when a session started. It is undefined without a timeline. */
export async function swapdexAccounts(host: Host): Promise<((session: Session) => string | undefined) | undefined> {
  const path = timelinePath(host);
  if (!existsSync(path)) return undefined;
  const switches: { tool?: string; account: string; time: number }[] = [];
  await readRecords<{ ts?: number; tool?: string; account?: string; action?: string }>(path, (event) => {
    const { ts, tool, account, action } = event;
    // Serving an account's requests through swapdex's proxy changes no login.
    if (action === "serve" || typeof ts !== "number" || typeof account !== "string") return;
    switches.push({ tool: tool === "claude-code" ? "claude" : tool, account, time: ts * 1000 });
  }).catch((error: unknown) => debug("timeline skipped", { code: errorCode(error) }));
  switches.sort((a, b) => a.time - b.time);
  return ({ tool, started }) => {
    const account = switches.findLast((one) => one.tool === tool && one.time <= started)?.account;
    return account ? oneLine(account, MAX_ACCOUNT_CHARS) : undefined;
  };
}
