import {
  type Checkpoint,
  diffCheckpoint,
  findCheckpoint,
  saveCheckpoint,
} from "../../../features/worktrees/checkpoints/log";
import { type Restore, restoreCheckpoint } from "../../../features/worktrees/checkpoints/restore";
import { checkpointsWithPrompts, lastTurn } from "../../../features/worktrees/checkpoints/turns";
import { findWorktree, typedName } from "../../../features/worktrees/lookup";
import { type Worktree, worktreeAt } from "../../../features/worktrees/store";
import { CwError, UsageError } from "../../../platform/errors";
import { plural } from "../../../platform/format";
import type { Host } from "../../../platform/host";
import { isTerminal } from "../../../platform/terminal";
import { oneLine } from "../../../session/text";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson, tell } from "../output";
import { withCatalog } from "../sessions";
import { confirmOrStop, question } from "../words";
import { pagePatch, redactOption, shownPatch } from "./patch";
import { midTurnQuestion } from "./reasons";
import { onlyName, openTarget } from "./target";
import { turnTable } from "./turn-table";

/** Settings that an agent has broken must not stand in the way of undoing that. */
const LENIENT = { lenient: true };

/** Splits `[NAME] NUMBER...`. A worktree may be named by a number, which inside another one takes PROJECT/NAME. */
function splitWords(host: Host, words: string[], most: number): [name: string | undefined, numbers: [string, string?]] {
  const named =
    words.length > most || !/^#?\d+$/.test(words[0] ?? "") || (words.length > 1 && !worktreeAt(host, host.cwd));
  const [first, ...others] = words.slice(named ? 1 : 0);
  if (first === undefined) throw new UsageError("which checkpoint?", "give a number from cw checkpoint list");
  if (others.length >= most) throw new UsageError(`unexpected "${others.at(-1)}"`, "see cw checkpoint --help");
  return [named ? words[0] : undefined, [first, others[0]]];
}

function checkpointJson(checkpoint: Checkpoint): object {
  const { time, commit, files = [], prompt = null, session = null } = checkpoint;
  return { ...checkpoint, time: new Date(time).toISOString(), skipped: commit === null, files, prompt, session };
}

function printFiles({ files }: Restore): void {
  for (const { action, path } of files) print(`${action}  ${oneLine(path, 1000)}`);
}

function tellOutcome(host: Host, worktree: Worktree, { files, returnPoint }: Restore): void {
  if (returnPoint === null) tell(`This was a dry run. Add --apply to change ${plural(files.length, "file")}.`);
  else tell(`Restored. cw checkpoint restore ${typedName(host, worktree)} ${returnPoint} --apply undoes it.`);
}

export const list = defineCommand({
  usage: "[NAME]",
  details: "A row is a turn, with the checkpoints before and after it. The JSON has an entry for each checkpoint.",
  options: jsonOption,
  examples: ["cw checkpoint list fix-login"],
  async run({ host, flags, words }) {
    const worktree = await findWorktree(host, onlyName(words));
    const checkpoints = await withCatalog(host, (catalog) => checkpointsWithPrompts(catalog, worktree));
    if (flags.json) printJson(checkpoints.map(checkpointJson));
    else if (checkpoints.length === 0)
      tell("There are no checkpoints yet. Each turn takes two; cw checkpoint save takes one.");
    else print(turnTable(checkpoints));
  },
});

export const save = defineCommand({
  usage: "[NAME]",
  options: { note: { short: "m", value: "TEXT", help: "what to remember it by" }, ...jsonOption, ...yesOption },
  examples: ['cw checkpoint save fix-login -m "before the refactor"'],
  async run({ host, flags, words }) {
    const target = await openTarget(host, onlyName(words), LENIENT);
    const checkpoint = await saveCheckpoint(...target, { kind: "manual", note: flags.note && oneLine(flags.note) });
    if (!checkpoint.commit) throw new CwError(`the checkpoint was skipped: ${checkpoint.note}`);
    if (flags.json) printJson(checkpointJson(checkpoint));
    else print(`Saved checkpoint ${checkpoint.number}`);
  },
});

export const diff = defineCommand({
  usage: "[NAME] NUMBER [NUMBER]",
  details: "With one number it compares that checkpoint with the files as they are now; with two, with each other.",
  options: { ...redactOption, ...jsonOption },
  examples: ["cw checkpoint diff fix-login 3", "cw checkpoint diff fix-login 3 4"],
  async run({ host, flags, words }) {
    const [name, [from, to]] = splitWords(host, words, 2);
    const [repository, worktree] = await openTarget(host, name, LENIENT);
    const ends = [findCheckpoint(worktree, from), to === undefined ? to : findCheckpoint(worktree, to)] as const;
    const { files, patch: raw } = await diffCheckpoint(repository, worktree, ...ends);
    const patch = shownPatch(raw, flags);
    if (flags.json) printJson({ files, patch });
    else if (files.length === 0) tell("Nothing differs.");
    else await pagePatch(host, patch);
  },
});

export const restore = defineCommand({
  usage: "[NAME] NUMBER",
  details:
    "It is a dry run until --apply, which saves a return point first. Commits, the index and ignored files stay as\n" +
    "they are. It refuses, with nothing changed, to overwrite an ignored file or to write through a symlink.",
  options: { apply: { help: "change the files" }, ...jsonOption, ...yesOption },
  examples: ["cw checkpoint restore fix-login 3", "cw checkpoint restore fix-login 3 --apply"],
  async run({ host, flags, words }) {
    const [name, [typed]] = splitWords(host, words, 1);
    const [repository, worktree] = await openTarget(host, name, LENIENT);
    const target = findCheckpoint(worktree, typed);
    const applied = flags.apply ?? false;
    const restored = await restoreCheckpoint(repository, worktree, target, { apply: applied });
    if (flags.json) printJson({ checkpoint: target.number, applied, ...restored });
    else printFiles(restored);
    if (restored.files.length === 0) tell(`The files are already those of checkpoint ${target.number}.`);
    else tellOutcome(host, worktree, restored);
  },
});

export const undo = defineCommand({
  usage: "[NAME]",
  details:
    "It takes back the last turn that changed a file, and leaves other files, commits and the index as they are.\n" +
    "It asks first, and saves a return point. With no terminal it is a dry run until -y or --apply.",
  options: { apply: { help: "the same as -y" }, ...jsonOption, ...yesOption },
  examples: ["cw checkpoint undo fix-login"],
  async run({ host, flags, words }) {
    const [repository, worktree] = await openTarget(host, onlyName(words), LENIENT);
    const busy = await midTurnQuestion(host, worktree);
    const checkpoints = await withCatalog(host, (catalog) => checkpointsWithPrompts(catalog, worktree));
    const { target, until } = lastTurn(worktree, checkpoints);
    const attempt = (apply: boolean): Promise<Restore> =>
      restoreCheckpoint(repository, worktree, target, { apply, until });
    const agreed = flags.yes || flags.apply || false;
    let restored = await attempt(agreed);
    tell(`The turn from checkpoint ${target.number}${target.prompt ? `: ${target.prompt}` : ""}`);
    if (!flags.json) printFiles(restored);
    if (!agreed && restored.files.length > 0 && isTerminal(0)) {
      await confirmOrStop(busy ?? (await question("makeChanges")), false);
      restored = await attempt(true);
    }
    if (flags.json) printJson({ checkpoint: target.number, applied: restored.returnPoint !== null, ...restored });
    if (restored.files.length === 0) tell("None of its changes is left. cw checkpoint restore goes further back.");
    else tellOutcome(host, worktree, restored);
  },
});
