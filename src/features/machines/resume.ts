import type { Host } from "../../platform/host";
import type { Launch } from "../../platform/process";
import type { RemoteSession } from "../../session/model";
import { cwCommand, type Shell } from "./remote-command";
import { CONNECT_OPTIONS, NeedsTerminal } from "./ssh";
import { remoteAt } from "./targets";

/** Runs `cw resume` where the session lives, on this terminal. */
export async function planRemoteResume(host: Host, session: RemoteSession, prompt: string): Promise<Launch> {
  const remote = remoteAt(host, session.ssh ?? session.machine);
  // A host that wants a password fails the probe, and can still be resumed on.
  const shell = await remote.shell().catch((error: unknown): Shell => {
    if (error instanceof NeedsTerminal) return "posix";
    throw error;
  });
  const words = prompt ? [...(/(^| )-/.test(prompt) ? ["--"] : []), prompt] : [];
  const command = cwCommand(shell, ["resume", session.tool, session.id, ...words], "terminal");
  // A forward that a tunnel already holds is a warning, not the end of the connection.
  return { argv: ["ssh", ...CONNECT_OPTIONS, "-o", "ExitOnForwardFailure=no", "-t", "--", remote.target, command] };
}
