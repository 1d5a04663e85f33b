import { requireProject } from "../../../features/worktrees/lookup";
import { SETTINGS_FILE } from "../../../features/worktrees/settings";
import { repositoryCommands, revokeTrust, trust } from "../../../features/worktrees/trust";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson, tell } from "../output";
import { confirmOrStop, question } from "../words";

/** What is agreed to must be what is seen, so characters that hide or reorder text are spelt out. */
function spelt(text: string): string {
  return text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
}

export const trustCommand = defineCommand({
  details: `cw runs no command from a repository until you have read it here. Trust lapses when the command changes.
Filters, merge drivers and signing programs in the repository's own git config count too. In ${SETTINGS_FILE}:

  setup                       runs once in each new worktree
  converge.testCommand        what cw check runs
  converge.timeoutSeconds     when a check is given up (1800)
  converge.requireCheck       land only on a fresh passing check
  converge.checkAfterTurn     check whenever a turn ends with files that have no verdict
  converge.baseBranch         where worktrees start and land (the current branch)
  isolation.database          set CW_DATABASE
  isolation.compose           set COMPOSE_PROJECT_NAME
  checkpoints.maxMegabytes    how much may change between two checkpoints (50)`,
  options: {
    list: { help: "only show the commands, and which are trusted" },
    revoke: { help: "take back all trust in this repository" },
    ...jsonOption,
    ...yesOption,
  },
  examples: ["cw config trust", "cw config trust --revoke"],
  async run({ host, flags }) {
    const project = await requireProject(host);
    if (flags.revoke) {
      revokeTrust(project);
      tell(`No command of ${project.name} is trusted now.`);
      return 0;
    }
    const commands = await repositoryCommands(host, project);
    const show = flags.json ? tell : print;
    if (commands.length === 0) tell(`${project.name} names no command; cw config trust --help lists the settings.`);
    for (const { key, command, trusted } of commands) {
      show(`${trusted ? "trusted" : "new    "}  ${spelt(key)}: ${spelt(command)}`);
    }
    if (!flags.list && commands.some(({ trusted }) => !trusted)) {
      await confirmOrStop(await question("trust", { project: project.name }), flags.yes, "nothing was trusted");
      trust(project, commands);
      tell("Trusted, until they change.");
    }
    if (flags.json) printJson(await repositoryCommands(host, project));
    return 0;
  },
});
