import { agents } from "../../agents/registry";
import { CwError } from "../../platform/errors";
import type { Host } from "../../platform/host";
import {
  type Captured,
  capture,
  describeLaunch,
  findProgram,
  interactiveShell,
  type Launch,
} from "../../platform/process";
import { ownCommand } from "../upkeep/install/build-info";
import { uniqueName } from "./isolation";
import type { Worktree } from "./store";

export interface Pane {
  session: string;
  id: string;
  pid: number;
  /** A client is showing its window. */
  watched: boolean;
  /** The pane's window has rung the bell since a client last showed it. */
  bell: boolean;
}

/** A `Client` is a terminal that is attached to tmux, with what it shows. */
export interface Client {
  device: string;
  session: string;
  pane: string;
  /** tmux takes a terminal to have the focus unless it has reported otherwise. */
  focused: boolean;
}

/** An agent takes an Enter that comes straight after a paste for a line break in it. */
const AFTER_PASTE_MS = 500;
const MESSAGE_MS = 5000;

export function hasTmux(host: Host): boolean {
  return host.platform !== "win32" && findProgram(host, "tmux") !== undefined;
}

function tmux(host: Host, ...args: string[]): Promise<Captured> {
  // To tmux, an argument that ends in a semicolon ends the command.
  const escaped = args.map((arg) => arg.replace(/;$/, "\\;"));
  // A server that this starts stays in the directory for good.
  return capture(host, { argv: ["tmux", "-u", ...escaped], cwd: "/" });
}

/** Without the `=`, tmux would settle for a session whose name only starts so. */
function target(session: Worktree | string): string {
  return `=${typeof session === "string" ? session : uniqueName(session)}:`;
}

export async function hasSession(host: Host, session: Worktree | string): Promise<boolean> {
  return (await tmux(host, "has-session", "-t", target(session))).exitCode === 0;
}

/**
 * A running server gives a new session the environment that it was itself started with. These must be the caller's, or
 * cw and the agents would look elsewhere. The rest stay off the command line, where any user could read a key.
 */
function carriedOver({ env }: Host): Record<string, string> {
  const folders = ["CACHE", "CONFIG", "DATA"].map((kind) => `XDG_${kind}_HOME`);
  const names = ["HOME", "PATH", ...folders, ...agents.flatMap((agent) => agent.rootVariable ?? [])];
  return Object.fromEntries(names.flatMap((name) => (env[name] ? [[name, env[name]]] : [])));
}

/** Gives the command that tmux pipes a pane's output to. tmux reads it as a format, and then as a time format. */
function watcherCommand(host: Host, worktree: Worktree): string {
  const env = { ...carriedOver(host), TMUX: host.env.TMUX ?? "", TMUX_TMPDIR: host.env.TMUX_TMPDIR ?? "/tmp" };
  return describeLaunch({ argv: ownCommand("work", "watch"), cwd: worktree.path, env }).replace(/[#%]/g, "$&$&");
}

/** Opens a shell in a window of a session, which is made if need be, or else of the current one. Gives its pane. */
export async function openWindow(
  host: Host,
  { session, name, cwd, env }: { session?: string; name?: string; cwd: string; env?: Record<string, string> },
): Promise<string> {
  const create =
    session && !(await hasSession(host, session))
      ? ["new-session", "-d", "-s", session]
      : ["new-window", ...(session ? ["-t", target(session)] : [])];
  const variables = Object.entries({ ...carriedOver(host), ...env }).flatMap((pair) => ["-e", pair.join("=")]);
  // The directory and the name are read as formats.
  const place = ["-c", cwd, ...(name ? ["-n", name] : [])].map((text) => text.replaceAll("#", "##"));
  const opened = await tmux(
    host,
    ...create,
    "-P",
    "-F",
    "#{pane_id}",
    ...place,
    ...variables,
    ...interactiveShell(host),
  );
  if (opened.exitCode !== 0 || !opened.stdout) {
    throw new CwError(`tmux could not open a shell: ${opened.stderr.trim()}`, "cw needs tmux 3.2 or later");
  }
  return opened.stdout.trim();
}

export async function typeLine(host: Host, pane: string, line: string): Promise<void> {
  await tmux(host, "send-keys", "-t", pane, "-l", "--", `${line}\r`);
}

/** Opens a shell in the worktree's session, as a new window if that exists. A line is typed there, and then watched. */
export async function openPane(
  host: Host,
  worktree: Worktree,
  env: Record<string, string>,
  line: string | undefined,
): Promise<void> {
  const pane = await openWindow(host, { session: uniqueName(worktree), cwd: worktree.path, env });
  if (!line) return;
  await tmux(host, "pipe-pane", "-t", pane, watcherCommand(host, worktree));
  await typeLine(host, pane, line);
}

/** Pastes a prompt into an agent and submits it. Gives false, with Enter not pressed, if the agent is or becomes busy. */
export async function pasteInto(
  host: Host,
  pane: string,
  text: string,
  isBusy: () => Promise<boolean>,
): Promise<boolean> {
  if (await isBusy()) return false;
  const buffer = ["-b", `cw-${process.pid}`];
  const paste = ["load-buffer", ...buffer, "-", ";", "paste-buffer", "-d", "-p", ...buffer, "-t", pane];
  const pasted = await capture(host, { argv: ["tmux", ...paste], cwd: "/" }, { input: text });
  if (pasted.exitCode !== 0) throw new CwError(`tmux could not type into the agent: ${pasted.stderr.trim()}`);
  await Bun.sleep(AFTER_PASTE_MS);
  if (await isBusy()) return false;
  await tmux(host, "send-keys", "-t", pane, "Enter");
  return true;
}

export function attachLaunch(host: Host, session: Worktree | string): Launch {
  return { argv: ["tmux", host.env.TMUX ? "switch-client" : "attach-session", "-t", target(session)] };
}

export async function closeSession(host: Host, worktree: Worktree): Promise<void> {
  if (hasTmux(host)) await tmux(host, "kill-session", "-t", target(worktree));
}

/** The list is empty when no server is running. */
export async function listPanes(host: Host): Promise<Pane[]> {
  if (!hasTmux(host)) return [];
  const format = "#{pane_id} #{pane_pid} #{session_attached} #{window_active} #{window_bell_flag} #{session_name}";
  const { stdout } = await tmux(host, "list-panes", "-a", "-F", format);
  return stdout.split("\n").flatMap((line) => {
    const [id = "", pid, clients, active, bell, session] = line.split(" ");
    if (!session) return [];
    return [{ session, id, pid: Number(pid), watched: clients !== "0" && active === "1", bell: bell === "1" }];
  });
}

/** Names the pane that a terminal such as `pts/3` belongs to, as tmux takes it for a target. */
export async function paneOnTerminal(host: Host, terminal: string): Promise<string | undefined> {
  if (!hasTmux(host)) return undefined;
  const { stdout } = await tmux(
    host,
    "list-panes",
    "-a",
    "-F",
    "#{pane_tty} #{session_name}:#{window_index}.#{pane_index}",
  );
  const opening = `/dev/${terminal} `;
  return stdout
    .split("\n")
    .find((line) => line.startsWith(opening))
    ?.slice(opening.length);
}

export async function readScreen(host: Host, pane: Pane): Promise<string> {
  return (await tmux(host, "capture-pane", "-p", "-J", "-t", pane.id)).stdout;
}

export async function listClients(host: Host): Promise<Client[]> {
  if (!hasTmux(host)) return [];
  const { stdout } = await tmux(host, "list-clients", "-F", "#{client_tty} #{pane_id} #{client_flags} #{session_name}");
  return stdout.split("\n").flatMap((line) => {
    const [device, pane = "", flags = "", session = ""] = line.split(" ");
    return device ? [{ device, session, pane, focused: flags.includes("focused") }] : [];
  });
}

/** Shows text on a client's status line, until a key is pressed or a few seconds have passed. */
export async function showMessage(host: Host, { device }: Client, text: string): Promise<void> {
  // tmux reads the text as a format, in which `#(...)` in a project's name would run a command.
  await tmux(host, "display-message", "-c", device, "-d", String(MESSAGE_MS), text.replace(/[#%]/g, "_"));
}
