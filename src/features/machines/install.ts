// This puts cw on a machine that cannot download it.
import { Draft } from "../../platform/drafts";
import { CwError } from "../../platform/errors";
import { statOf } from "../../platform/files";
import type { Host } from "../../platform/host";
import { cachePath } from "../../platform/own-files";
import { capture } from "../../platform/process";
import { oneLine, sanitize } from "../../session/text";
import { buildInfo } from "../upkeep/install/build-info";
import { type DownloadEvents, downloadBinary, latestRelease } from "../upkeep/install/release";
import { type Target, targetFor } from "../upkeep/install/targets";
import { pullIndex } from "./fleet";
import { inSh, OUTPUT_MARK } from "./remote-command";
import { BATCH_OPTIONS, lastLine, Remote, type Reply } from "./ssh";
import { rememberTargets } from "./targets";

const SMALL_OUTPUT = 1e6;
const WINDOWS_DRAFT = "cw-incoming.exe";

const PLATFORM_PROBES = {
  posix: inSh('echo; echo "platform $(uname -sm) $(ldd --version 2>&1 | grep -o -m1 musl)"'),
  cmd: "echo platform Windows_NT %PROCESSOR_ARCHITECTURE%",
  powershell: "echo ('platform Windows_NT ' + $env:PROCESSOR_ARCHITECTURE)",
};

/**
 * The binary is received under the home folder, since /tmp is often mounted noexec. The size check catches a connection
 * that was cut.
 */
const RECEIVE = [
  'mkdir -p "$HOME/.cache" && folder=$(mktemp -d "$HOME/.cache/cw-incoming.XXXXXX") || exit',
  `trap 'rm -rf "$folder"' EXIT`,
  'cat > "$folder/cw" && chmod 755 "$folder/cw" || exit',
  '[ $(wc -c < "$folder/cw") -eq "$1" ] || { echo "the upload was cut short" >&2; exit 1; }',
  `echo ${OUTPUT_MARK}`,
  '"$folder/cw" self-install',
].join("; ");

async function platformOf(remote: Remote): Promise<Target> {
  const probe = PLATFORM_PROBES[await remote.shell()];
  const { stdout } = await remote.run(probe, { maxBytes: SMALL_OUTPUT, timed: "call" });
  const [, system = "", cpu = "", musl] = /^platform (\S+) (\S+) ?(musl)?/m.exec(stdout) ?? [];
  const platform = targetFor(system, cpu, Boolean(musl));
  if (platform) return platform;
  throw new CwError(`there is no cw for ${remote.target}'s platform (${oneLine(`${system} ${cpu}`) || "unknown"})`);
}

async function binaryFor(host: Host, platform: Target, events: DownloadEvents): Promise<Blob> {
  if (platform === buildInfo.target) return Bun.file(process.execPath);
  return downloadBinary(host, await latestRelease(host, events), platform, events);
}

/** Neither Windows shell passes binary stdin on unchanged, so the file goes by scp. */
async function installOnWindows(host: Host, remote: Remote, binary: Blob): Promise<Reply> {
  using draft = new Draft(cachePath(host, "scratch", WINDOWS_DRAFT));
  await Bun.write(draft.path, binary);
  const { target } = remote;
  const to = target.startsWith("ssh://") ? `scp${target.slice(3)}/${WINDOWS_DRAFT}` : `${target}:${WINDOWS_DRAFT}`;
  const copied = await capture(host, { argv: ["scp", ...BATCH_OPTIONS, "--", draft.path, to] });
  if (copied.exitCode !== 0) return copied;
  const call = { maxBytes: SMALL_OUTPUT, timed: "connection" } as const;
  const reply = await remote.run(`.\\${WINDOWS_DRAFT} self-install`, call);
  await remote.run(`del ${WINDOWS_DRAFT}`, call);
  return reply;
}

export interface RemoteInstall {
  target: string;
  platform: Target;
  /** `output` is what `cw self-install` said there. */
  output: string;
}

/** Sends `file`, or this binary where it fits, or else the latest release's; then remembers the target. */
export async function installOn(
  host: Host,
  target: string,
  file: string | undefined,
  events: DownloadEvents & { onSend(platform: Target, bytes: number): void },
): Promise<RemoteInstall> {
  if (file !== undefined && !statOf(file)?.isFile()) throw new CwError(`${file} is not a file`, "name a cw binary");
  const remote = new Remote(host, target);
  const platform = await platformOf(remote);
  const binary = file === undefined ? await binaryFor(host, platform, events) : Bun.file(file);
  events.onSend(platform, binary.size);
  const call = { input: binary, maxBytes: SMALL_OUTPUT, timed: "connection" } as const;
  const reply = platform.startsWith("windows")
    ? await installOnWindows(host, remote, binary)
    : await remote.run(inSh(RECEIVE, String(binary.size)), call);
  if (reply.exitCode !== 0) throw new CwError(`could not install cw on ${target}: ${lastLine(reply.stderr)}`);
  rememberTargets(host, [(await pullIndex(host, target)).known]);
  return { target, platform, output: sanitize(reply.stdout.split(OUTPUT_MARK).at(-1) ?? "").trim() };
}
