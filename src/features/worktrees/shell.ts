// The command lines that run a shell, and a line of shell.

import type { Host } from "../../platform/host";
import { findProgram, type Launch } from "../../platform/process";

export function interactiveShell(host: Host): string[] {
  if (host.platform === "win32") return [findProgram(host, "pwsh") ?? host.env.ComSpec ?? "cmd.exe"];
  return [findProgram(host, host.env.SHELL || "sh") ?? "/bin/sh", "-i"];
}

export function shellLine(host: Host, line: string, { cwd, env }: Omit<Launch, "argv">, shell = "/bin/sh"): Launch {
  if (host.platform !== "win32") return { argv: [shell, "-c", line], cwd, env };
  // cmd.exe does not undo the quoting that an argument is given, so the line reaches it as a variable.
  return { argv: [host.env.ComSpec ?? "cmd.exe", "/d", "/c", "%CW_COMMAND%"], cwd, env: { ...env, CW_COMMAND: line } };
}
