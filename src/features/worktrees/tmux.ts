import { agents } from "../../agents/registry";
import { CwError } from "../../platform/errors";
import type { Host } from "../../platform/host";
import { type Captured, capture, findProgram, interactiveShell, type Launch } from "../../platform/process";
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
function target(worktree: Worktree): string {
  return `=${uniqueName(worktree)}:`;
}

export async function hasSession(host: Host, worktree: Worktree): Promise<boolean> {
  return (await tmux(host, "has-session", "-t", target(worktree))).exitCode === 0;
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

/** Opens a shell in the worktree's session, as a new window if that exists, and types a line into it. */
export async function openPane(
  host: Host,
  worktree: Worktree,
  env: Record<string, string>,
  line: string | undefined,
): Promise<void> {
  const create = (await hasSession(host, worktree))
    ? ["new-window", "-t", target(worktree)]
    : ["new-session", "-d", "-s", uniqueName(worktree)];
  const variables = Object.entries({ ...carriedOver(host), ...env }).flatMap((pair) => ["-e", pair.join("=")]);
  // The directory is read as a format.
  const place = ["-c", worktree.path.replaceAll("#", "##"), ...variables];
  const opened = await tmux(host, ...create, "-P", "-F", "#{pane_id}", ...place, ...interactiveShell(host));
  if (opened.exitCode !== 0 || !opened.stdout) {
    throw new CwError(`tmux could not open a shell: ${opened.stderr.trim()}`, "cw needs tmux 3.2 or later");
  }
  if (line) await tmux(host, "send-keys", "-t", opened.stdout.trim(), "-l", "--", `${line}\r`);
}

export function attachLaunch(host: Host, worktree: Worktree): Launch {
  return { argv: ["tmux", host.env.TMUX ? "switch-client" : "attach-session", "-t", target(worktree)] };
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

export async function readScreen(host: Host, pane: Pane): Promise<string> {
  return (await tmux(host, "capture-pane", "-p", "-J", "-t", pane.id)).stdout;
}
