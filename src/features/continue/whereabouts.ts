// Before a session is opened, cw looks at where it is open already, where its work went on and where its folder went.
import type { Catalog } from "../../catalog/catalog";
import { mainCheckoutPath, projectOf, threadOf } from "../../catalog/sessions";
import { isDirectory } from "../../platform/files";
import type { Host } from "../../platform/host";
import { capture, findProgram } from "../../platform/process";
import type { Running, Session } from "../../session/model";
import { paneOnTerminal } from "../worktrees/tmux";

async function terminalFromPs(host: Host, pid: number): Promise<string | undefined> {
  if (host.platform !== "darwin" || !findProgram(host, "ps")) return undefined;
  return /^\w+/.exec((await capture(host, { argv: ["ps", "-o", "tty=", "-p", String(pid)] })).stdout.trim())?.[0];
}

/** Names the place in which a session is open as a user would look for it, such as `tmux work:2.0, pts/3, pid 412`. */
export async function describeRunning(host: Host, { pid, terminal: known }: Running): Promise<string> {
  const terminal = known ?? (await terminalFromPs(host, pid));
  const pane = terminal && (await paneOnTerminal(host, terminal));
  return [pane && `tmux ${pane}`, terminal, `pid ${pid}`].filter(Boolean).join(", ");
}

/** Gives the newest session of a thread, if that is not the given one. */
export async function laterLink(catalog: Catalog, session: Session): Promise<Session | undefined> {
  const newest = (await threadOf(catalog, session)).at(-1);
  return newest?.key === session.key ? undefined : newest;
}

/** Gives the place in the main checkout for a session whose directory is gone, as a removed worktree's is. */
export function mainCheckoutFor({ cwd, project }: Session): string | undefined {
  if (!cwd || isDirectory(cwd) || !isDirectory(project) || !projectOf(project).git) return undefined;
  const same = mainCheckoutPath(cwd);
  return isDirectory(same) ? same : project;
}
