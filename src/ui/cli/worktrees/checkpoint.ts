import {
  type Checkpoint,
  diffCheckpoint,
  findCheckpoint,
  listCheckpoints,
  saveCheckpoint,
} from "../../../features/worktrees/checkpoints/log";
import { restoreCheckpoint } from "../../../features/worktrees/checkpoints/restore";
import { findWorktree } from "../../../features/worktrees/lookup";
import { worktreeAt } from "../../../features/worktrees/store";
import { CwError, UsageError } from "../../../platform/errors";
import { formatAge, plural } from "../../../platform/format";
import type { Host } from "../../../platform/host";
import { oneLine, sanitize } from "../../../session/text";
import { type Palette, palette } from "../../display/colors";
import { alignColumns } from "../../display/columns";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson, tell } from "../output";
import { page } from "../pager";
import { onlyName, openTarget } from "./target";

const LINE_HUES: Record<string, "green" | "red" | "cyan"> = { "+": "green", "-": "red", "@": "cyan" };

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
  return { ...checkpoint, time: new Date(checkpoint.time).toISOString(), skipped: checkpoint.commit === null };
}

function paintLine(colors: Palette, line: string): string {
  const hue = line.startsWith("diff ") ? "bold" : LINE_HUES[line[0] ?? ""];
  return hue ? colors[hue](line) : line;
}

export const list = defineCommand({
  usage: "[NAME]",
  options: jsonOption,
  examples: ["cw checkpoint list fix-login"],
  async run({ host, flags, words }) {
    const checkpoints = listCheckpoints(await findWorktree(host, onlyName(words)));
    const rows = checkpoints.map(({ number, time, kind, tool, commit, changed, note }) => [
      String(number),
      formatAge(time),
      kind,
      oneLine(tool ?? "-"),
      commit ? plural(changed, "file") : "skipped",
      oneLine(note ?? "", 1000),
    ]);
    if (flags.json) printJson(checkpoints.map(checkpointJson));
    else if (rows.length === 0)
      tell("There are no checkpoints yet. Each turn takes two; cw checkpoint save takes one.");
    else print(alignColumns([["#", "WHEN", "KIND", "TOOL", "CHANGED", "NOTE"], ...rows]));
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
  options: { "no-redact": { help: "print the patch as it is, with secrets unmasked" }, ...jsonOption },
  examples: ["cw checkpoint diff fix-login 3", "cw checkpoint diff fix-login 3 4"],
  async run({ host, flags, words }) {
    const [name, [from, to]] = splitWords(host, words, 2);
    const [repository, worktree] = await openTarget(host, name, LENIENT);
    const ends = [findCheckpoint(worktree, from), to === undefined ? to : findCheckpoint(worktree, to)] as const;
    const { files, patch: raw } = await diffCheckpoint(repository, worktree, ...ends);
    const patch = flags["no-redact"] ? raw : sanitize(raw);
    const colors = await palette(host);
    if (flags.json) printJson({ files, patch });
    else if (files.length === 0) tell("Nothing differs.");
    else
      await page(
        host,
        patch.split("\n").map((line) => paintLine(colors, line)),
      );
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
    const { files, returnPoint } = await restoreCheckpoint(repository, worktree, target, applied);
    if (flags.json) printJson({ checkpoint: target.number, applied, files, returnPoint });
    else for (const { action, path } of files) print(`${action}  ${oneLine(path, 1000)}`);
    if (files.length === 0) tell(`The files are already those of checkpoint ${target.number}.`);
    else if (!applied) tell(`This was a dry run. Add --apply to change ${plural(files.length, "file")}.`);
    else tell(`Restored. cw checkpoint restore ${worktree.name} ${returnPoint} --apply undoes it.`);
  },
});
