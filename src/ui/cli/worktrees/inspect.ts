import { nameSome } from "../../../features/worktrees/changes";
import { diffWork } from "../../../features/worktrees/diff";
import { findWorktree } from "../../../features/worktrees/lookup";
import { worktreeJson } from "../../../features/worktrees/rail";
import { requireFolder } from "../../../features/worktrees/repository";
import { oneLine } from "../../../session/text";
import { defineCommand, jsonOption } from "../command";
import { print, printJson, tell, warn } from "../output";
import { pagePatch, redactOption, shownPatch } from "./patch";
import { onlyName, openTarget } from "./target";

export const diff = defineCommand({
  usage: "[NAME]",
  details:
    "It shows what cw land --commit would change in the base: the commits, uncommitted edits and new files.\n" +
    "For a worktree that conflicts with its base, it shows the changes since the two parted.",
  options: { files: { help: "only name the files" }, ...redactOption, ...jsonOption },
  examples: ["cw work diff fix-login", "cw work diff tax-codex --files"],
  async run({ host, flags, words }) {
    const [repository, worktree] = await openTarget(host, onlyName(words), { lenient: true });
    const found = await diffWork(repository, worktree);
    const { files, uncommitted, conflicts } = found;
    if (flags.json) return printJson({ ...found, patch: shownPatch(found.patch, flags) });
    if (files.length === 0) return tell(`${worktree.name} has nothing that ${worktree.base} lacks.`);
    if (conflicts.length > 0) warn(`${worktree.name} conflicts with ${worktree.base} in ${nameSome(conflicts)}`);
    if (uncommitted.length > 0) tell(`Not committed yet: ${nameSome(uncommitted)}`);
    if (flags.files) print(files.map(({ action, path }) => `${action}  ${oneLine(path, 1000)}`).join("\n"));
    else await pagePatch(host, shownPatch(found.patch, flags));
  },
});

export const path = defineCommand({
  usage: "[NAME]",
  options: jsonOption,
  examples: ['cd "$(cw work path fix-login)"'],
  async run({ host, flags, words }) {
    const worktree = await findWorktree(host, onlyName(words));
    requireFolder(worktree);
    if (flags.json) printJson(worktreeJson(worktree));
    else print(worktree.path);
  },
});
