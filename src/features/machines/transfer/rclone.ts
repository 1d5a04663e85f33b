import { CwError, UsageError } from "../../../platform/errors";
import { expandPath, type Host } from "../../../platform/host";
import { capture, runInForeground } from "../../../platform/process";
import { isTerminal } from "../../../platform/terminal";
import { oneLine } from "../../../session/text";

/** `NO_DIRECTORY` is rclone's exit code for a directory that is not there. */
const NO_DIRECTORY = 3;

/** Gives the remote that was named, or the standing one: `NAME:PATH`, or a folder such as a mounted drive. */
export function rcloneRemote(host: Host, named: string | undefined): string {
  const remote = (named ?? host.config.sync?.remote)?.trim();
  if (!remote)
    throw new UsageError("sync with which remote?", "pass --remote NAME:PATH, or cw config set sync.remote NAME:PATH");
  if (/^[~./\\]/.test(remote)) return expandPath(named === undefined ? { ...host, cwd: host.home } : host, remote);
  if (remote.includes(":")) return remote;
  // rclone would take it for a folder here, and nothing would leave the machine.
  throw new UsageError(`"${remote}" is not an rclone remote`, `write ${remote}:PATH, or ./${remote} for a folder`);
}

export function remotePath(remote: string, path: string): string {
  return /[:/]$/.test(remote) ? remote + path : `${remote}/${path}`;
}

/** Gives what it printed, or undefined when the source is not there. */
export async function rclone(
  host: Host,
  flags: string[],
  paths: string[],
  input?: string,
): Promise<string | undefined> {
  const { exitCode, stdout, stderr } = await capture(host, { argv: ["rclone", ...flags, "--", ...paths] }, { input });
  if (exitCode === 0) return stdout;
  if (exitCode === NO_DIRECTORY) return undefined;
  const reason = oneLine(stderr.trim().split("\n").at(-1) ?? "", 400).replace(/^[\d/: ]+[A-Z]+ ?: /, "");
  throw new CwError(`rclone ${flags[0]} failed: ${reason}`, "rclone config shows the remotes");
}

/** On a terminal, rclone shows its own progress. */
export async function copyFiles(host: Host, from: string, to: string, flags: string[]): Promise<void> {
  if (!isTerminal(1)) {
    if ((await rclone(host, ["copy", ...flags], [from, to])) === undefined) throw new CwError(`${from} is not there`);
    return;
  }
  const argv = ["rclone", "copy", "--progress", "--stats-one-line", ...flags, "--", from, to];
  const exitCode = await runInForeground(host, { argv });
  if (exitCode !== 0) throw new CwError(`rclone copy exited with ${exitCode}`, "run cw sync again to finish");
}
