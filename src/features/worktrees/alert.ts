// This tells the user that an agent has finished or is asking: on tmux's status line, and by a terminal's bell and
// desktop notification. Nothing is drawn in a terminal, where another program may have the screen.

import { closeSync, constants, fstatSync, openSync, writeSync } from "node:fs";
import { unlessUnwritable } from "../../platform/errors";
import { readJsonIfValid } from "../../platform/files";
import type { Host } from "../../platform/host";
import { findProgram, spawnOptions } from "../../platform/process";
import { isTerminal } from "../../platform/terminal";
import { VersionedRecord } from "../../platform/versioned";
import { readActivity } from "./activity";
import { uniqueName } from "./isolation";
import { stateFile, type Worktree } from "./store";
import { listClients, showMessage } from "./tmux";

const TERMINAL = new VersionedRecord<{ device: string }>(1, ({ device }) => device);

/** Notes the terminal that a worktree is opened from. Inside tmux there is no need, since every client is told. */
export function rememberTerminal(host: Host, worktree: Worktree): void {
  if (host.env.TMUX || !isTerminal(0) || !findProgram(host, "tty")) return;
  const { stdout, success } = Bun.spawnSync({ ...spawnOptions(host, { argv: ["tty"] }), stdin: "inherit" });
  const record = { device: stdout.toString().trim() };
  if (success)
    unlessUnwritable(() => TERMINAL.write(stateFile(worktree, "terminal.json"), record, { disposable: true }));
}

/** OSC 9 asks for a desktop notification, and a terminal that does not know it ignores it. */
function ring(device: string, text: string): void {
  let file: number | undefined;
  try {
    file = openSync(device, constants.O_WRONLY | constants.O_NOCTTY | constants.O_NONBLOCK);
    const stats = fstatSync(file);
    // Once a terminal has closed, its device may go to another user.
    if (stats.isCharacterDevice() && stats.uid === process.getuid?.()) writeSync(file, `\x1b]9;${text}\x1b\\\x07`);
  } catch {
    // The terminal has been closed.
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** Says nothing while the user is looking at the worktree. The text is one line, with no control characters. */
export async function alertUser(host: Host, worktree: Worktree, text: string): Promise<void> {
  const clients = await listClients(host);
  const { reporter } = readActivity(worktree);
  const looking = clients.filter(({ session, pane }) => session === uniqueName(worktree) || pane === reporter?.pane);
  if (looking.some(({ focused }) => focused)) return;
  const opener = readJsonIfValid<{ device?: string }>(stateFile(worktree, "terminal.json"))?.device;
  for (const device of new Set([opener, ...clients.map((client) => client.device)])) if (device) ring(device, text);
  await Promise.all(clients.map((client) => showMessage(host, client, text)));
}
