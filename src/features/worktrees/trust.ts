// This records which of a repository's commands the user has agreed to. Trust is in a command's exact text, in one
// repository.

import { rmSync } from "node:fs";
import { CwError } from "../../platform/errors";
import { Git, type RepositoryCommand } from "../../platform/git";
import type { Host } from "../../platform/host";
import { VersionedRecord } from "../../platform/versioned";
import { readSettings, type Settings } from "./settings";
import { type Project, projectFile, worktreeAt } from "./store";

const TRUST = new VersionedRecord<{ commands: RepositoryCommand[] }>(1, ({ commands }) => Array.isArray(commands));

function trustedCommands(project: Project): RepositoryCommand[] {
  return TRUST.read(projectFile(project, "trust.json"))?.commands ?? [];
}

export function isTrusted(project: Project, { key, command }: RepositoryCommand): boolean {
  return trustedCommands(project).some((trusted) => trusted.key === key && trusted.command === command);
}

export const TEST_COMMAND = "converge.testCommand";

export function isTrustedCheck(project: Project, command: string | undefined): command is string {
  return command !== undefined && isTrusted(project, { key: TEST_COMMAND, command });
}

export function requireTrust(project: Project, commands: RepositoryCommand[], where: string = project.root): void {
  const untrusted = commands.find((command) => !isTrusted(project, command));
  if (!untrusted) return;
  throw new CwError(
    `this repository's ${untrusted.key} (${JSON.stringify(untrusted.command)}) is not trusted`,
    `read it, then run cw config trust in ${where}`,
  );
}

function commandsIn({ setup, converge }: Settings): RepositoryCommand[] {
  const commands = {
    setup,
    [TEST_COMMAND]: converge?.testCommand,
    // Running unasked is more than the user agreed to by trusting the command.
    "converge.checkAfterTurn": converge?.checkAfterTurn && converge.testCommand,
  };
  return Object.entries(commands).flatMap(([key, command]) => (command ? [{ key, command }] : []));
}

/** Gives every command that cw could run for the project, with those of the worktree that cw was started in. */
export async function repositoryCommands(
  host: Host,
  project: Project,
): Promise<(RepositoryCommand & { trusted: boolean })[]> {
  const own = commandsIn(await readSettings(project.root));
  const here = worktreeAt(host, host.cwd);
  const commands = [...own, ...(await Git.open(host, project.root)).disabled];
  if (here) commands.push(...commandsIn(await readSettings(here.path)), ...(await Git.open(host, here.path)).disabled);
  return commands
    .filter((command, at) => commands.findIndex((other) => Bun.deepEquals(other, command)) === at)
    .map((command) => ({ ...command, trusted: isTrusted(project, command) }));
}

/** The commands take the place of whatever was trusted before. */
export function trust(project: Project, commands: RepositoryCommand[]): void {
  TRUST.write(projectFile(project, "trust.json"), { commands: commands.map(({ key, command }) => ({ key, command })) });
}

export function revokeTrust(project: Project): void {
  rmSync(projectFile(project, "trust.json"), { force: true });
}
