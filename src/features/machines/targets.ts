// The ssh destinations that have answered before are kept in a cache: without it they only need naming again.

import * as z from "zod";
import type { Start } from "../../agents/agent";
import { when } from "../../agents/kit/arguments";
import { CwError } from "../../platform/errors";
import { readJsonIfValid, writeAtomic } from "../../platform/files";
import type { Host } from "../../platform/host";
import { cachePath } from "../../platform/own-files";
import type { Launch } from "../../platform/process";
import type { RemoteSession } from "../../session/model";
import { distinctBy } from "./identity";
import { identityOf } from "./machine-index";
import { cwCommand, SHELLS, type Shell } from "./remote-command";
import { CONNECT_OPTIONS, DESTINATION, NeedsTerminal, Remote } from "./ssh";

const targetSchema = z.object({
  target: z.string().regex(DESTINATION),
  name: z.string(),
  id: z.string().optional(),
  shell: z.enum(SHELLS),
});

export type KnownTarget = z.output<typeof targetSchema>;

/** This is not the Python crossweave's ssh_targets.json, which has a shape of its own. */
function targetsPath(host: Host): string {
  return cachePath(host, "machine-targets.json");
}

/** The target that worked last comes first. */
export function knownTargets(host: Host): KnownTarget[] {
  return z.array(targetSchema).safeParse(readJsonIfValid(targetsPath(host))).data ?? [];
}

export function preferredTargets(host: Host): KnownTarget[] {
  return distinctBy(knownTargets(host), identityOf);
}

export function rememberTargets(host: Host, worked: KnownTarget[]): void {
  if (worked.length === 0) return;
  const others = knownTargets(host).filter((known) => !worked.some(({ target }) => target === known.target));
  writeAtomic(targetsPath(host), JSON.stringify([...worked, ...others]), { disposable: true });
}

export function forgetTargets(host: Host, targets: string[]): void {
  const known = knownTargets(host);
  const names = known.map(({ target }) => target);
  const unknown = targets.find((target) => !names.includes(target));
  if (unknown !== undefined) {
    throw new CwError(`${unknown} is not a remembered target`, names.length > 0 ? `those are ${names.join(", ")}` : "");
  }
  writeAtomic(targetsPath(host), JSON.stringify(known.filter(({ target }) => !targets.includes(target))));
}

/** A remembered target's shell is known, which saves a connection. */
export function remoteAt(host: Host, target: string): Remote {
  return new Remote(host, target, knownTargets(host).find((known) => known.target === target)?.shell);
}

/** Runs `cw resume` where the session lives, on this terminal. */
export async function planRemoteResume(
  host: Host,
  session: RemoteSession,
  { prompt, own }: Start,
  options: string[],
): Promise<Launch> {
  const remote = remoteAt(host, session.ssh ?? session.machine);
  // A host that wants a password fails the probe, and can still be resumed on.
  const shell = await remote.shell().catch((error: unknown): Shell => {
    if (error instanceof NeedsTerminal) return "posix";
    throw error;
  });
  const words =
    own.length > 0
      ? [...when(prompt, prompt.replace(/^-/, " -")), "--", ...own]
      : [...when(/(^| )-/.test(prompt), "--"), ...when(prompt, prompt)];
  const command = cwCommand(shell, ["resume", session.tool, session.id, ...options, ...words], "terminal");
  // A forward that a tunnel already holds is a warning, not the end of the connection.
  return { argv: ["ssh", ...CONNECT_OPTIONS, "-o", "ExitOnForwardFailure=no", "-t", "--", remote.target, command] };
}
