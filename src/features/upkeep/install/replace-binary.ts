import { accessSync, constants, existsSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Draft, scratchFolder } from "../../../platform/drafts";
import { CwError, describeError, errorCode } from "../../../platform/errors";
import type { Host } from "../../../platform/host";
import { capture } from "../../../platform/process";

const START_TIMEOUT_MS = 60_000;

async function tryStart(host: Host, path: string): Promise<string> {
  const signal = AbortSignal.timeout(START_TIMEOUT_MS);
  const { exitCode, stdout, stderr } = await capture(host, { argv: [path, "--version"] }, { signal }).catch(
    (error) => ({ exitCode: 1, stdout: "", stderr: errorCode(error) || describeError(error) }),
  );
  const version = exitCode === 0 && stdout.match(/^cw (\S+)/)?.[1];
  if (version) return version;
  const cause = stderr.trim().split("\n")[0] || `exit code ${exitCode}`;
  throw new CwError(`the new cw does not start on this machine (${cause})`, "the installed one was kept");
}

function swap(host: Host, draft: string, path: string): void {
  if (host.platform !== "win32" || !existsSync(path)) {
    renameSync(draft, path);
    return;
  }
  // Windows lets a running program be renamed, but neither replaced nor deleted. A later update sweeps it away.
  const retired = new Draft(path);
  renameSync(path, retired.path);
  try {
    renameSync(draft, path);
  } catch (error) {
    renameSync(retired.path, path);
    throw error;
  }
  retired[Symbol.dispose]();
}

/**
 * Has `write` put a cw binary beside `path`, checks that it starts, and only then renames it into place.
 * Gives the version that it reported.
 */
export async function replaceBinary(
  host: Host,
  path: string,
  write: (draft: string) => Promise<void> | void,
  expectedVersion?: string,
): Promise<string> {
  const folder = dirname(path);
  try {
    accessSync(folder, constants.W_OK);
    // In a folder of its own the draft has its real name, without whose .exe Windows would not start it.
    using scratch = scratchFolder(folder);
    const draft = join(scratch.path, basename(path));
    await write(draft);
    const version = await tryStart(host, draft);
    if (expectedVersion && version !== expectedVersion) {
      throw new CwError(`the binary of release ${expectedVersion} says it is ${version}`, "the installed one was kept");
    }
    swap(host, draft, path);
    return version;
  } catch (error) {
    if (!["EACCES", "EPERM", "EROFS"].includes(errorCode(error))) throw error;
    throw new CwError(
      `cannot write to ${folder} (${errorCode(error)})`,
      "run this as the folder's owner, or install into another with cw self-install and CROSSWEAVE_BIN_DIR",
    );
  }
}
