import { createWorktree, runSetup } from "../../../features/worktrees/create";
import { isolationEnvironment, uniqueName } from "../../../features/worktrees/isolation";
import { findWorktree } from "../../../features/worktrees/lookup";
import { observe } from "../../../features/worktrees/observe";
import { checkOpenOptions, chooseLauncher, type OpenOptions, openWorktree } from "../../../features/worktrees/open";
import { worktreeJson } from "../../../features/worktrees/rail";
import { removeWorktree } from "../../../features/worktrees/remove";
import { requireFolder } from "../../../features/worktrees/repository";
import { readSettings } from "../../../features/worktrees/settings";
import type { Worktree } from "../../../features/worktrees/store";
import { hasTmux } from "../../../features/worktrees/tmux";
import { CwError, describeError } from "../../../platform/errors";
import { type Host, tildePath } from "../../../platform/host";
import { replaceProcess, runInForeground } from "../../../platform/process";
import { isTerminal } from "../../../platform/terminal";
import { defineCommand, type Flags, jsonOption, yesOption } from "../command";
import { keepInBackground } from "../keeping";
import { print, printJson, tell, warn } from "../output";
import { findSession, withCatalog } from "../sessions";
import { confirmOrStop, question } from "../words";
import { onlyName, requiredName } from "./target";

const options = {
  launch: { value: "LAUNCHER", help: "start an agent there, or a command saved under launchers in your config" },
  from: { value: "REF", help: "hand a session to the agent (by default, to the session's own)" },
  detach: { short: "d", help: "print the path, and stay in this shell" },
  ...jsonOption,
  ...yesOption,
} as const;

type GivenFlags = Flags<typeof options>;

async function openOptionsFrom(host: Host, flags: GivenFlags): Promise<OpenOptions> {
  const { from: ref } = flags;
  const from = ref === undefined ? undefined : await withCatalog(host, (catalog) => findSession(catalog, { ref }));
  const launcher = await chooseLauncher(host, flags.launch, from);
  // tmux cannot attach without a terminal, and a shell without one has nobody to talk to.
  const detach = flags.detach || flags.json || (!(isTerminal(0) && isTerminal(1)) && (hasTmux(host) || !launcher));
  checkOpenOptions(host, { launcher, detach });
  return { launcher, detach };
}

/** Gives false when the set-up command ran and failed. One that is not trusted is only left out. */
async function setUp(host: Host, worktree: Worktree): Promise<boolean> {
  const retry = `cw work open ${worktree.name} tries it again`;
  try {
    const { exitCode } = await runSetup(host, worktree);
    if (exitCode !== 0) warn(`the set-up command exited with ${exitCode}; ${retry}`);
    return exitCode === 0;
  } catch (error) {
    if (!(error instanceof CwError)) throw error;
    warn(`set-up was skipped: ${describeError(error)}; ${retry}`);
    return true;
  }
}

async function enter(host: Host, worktree: Worktree, flags: GivenFlags, opening: OpenOptions): Promise<number> {
  const steps = await openWorktree(host, worktree, opening);
  const last = steps.pop();
  if (flags.json) {
    const env = isolationEnvironment(host, worktree, await readSettings(worktree.project.root));
    printJson({ ...worktreeJson(worktree), env, tmux: hasTmux(host) ? uniqueName(worktree) : null });
  } else if (!last) print(worktree.path);
  let code = 0;
  for (const step of steps) code = await runInForeground(host, step);
  if (!last || !isTerminal(0)) return code;
  await keepInBackground(host);
  return replaceProcess(host, last);
}

export const create = defineCommand({
  usage: "NAME",
  details:
    "The branch is cw/NAME. The shell runs in tmux when that is installed, and so outlives this terminal.\n" +
    "It has ten ports of its own from $PORT, and a cache folder in $CW_CACHE_DIR.",
  options: { base: { value: "BRANCH", help: "start from, and land on, this branch (the current one)" }, ...options },
  examples: ["cw work new fix-login --launch claude", "cw work new retry --from 3 --launch codex --detach"],
  async run({ host, flags, words }) {
    const name = requiredName(words);
    const opening = await openOptionsFrom(host, flags);
    const worktree = await createWorktree(host, name, flags.base);
    tell(`Made ${worktree.branch} from ${worktree.base} in ${tildePath(host, worktree.path)}, PORT=${worktree.port}`);
    if (await setUp(host, worktree)) return enter(host, worktree, flags, opening);
    await enter(host, worktree, flags, { detach: true });
    return 1;
  },
});

export const open = defineCommand({
  usage: "[NAME]",
  details: "It attaches to the worktree's tmux session, or starts a new shell. A launcher gets a window of its own.",
  options,
  examples: ["cw work open fix-login", "cw work open api/fix-login --launch codex"],
  async run({ host, flags, words }) {
    const worktree = await findWorktree(host, onlyName(words));
    requireFolder(worktree);
    const opening = await openOptionsFrom(host, flags);
    await setUp(host, worktree);
    return enter(host, worktree, flags, opening);
  },
});

export const remove = defineCommand({
  usage: "NAME",
  details: "Its folder, ignored files included, its branch, its checkpoints and its tmux session all go.",
  options: { force: { short: "f", help: "discard uncommitted and unmerged work" }, ...yesOption },
  examples: ["cw work rm fix-login", "cw work rm dead-end --force"],
  async run({ host, flags: { force, yes }, words }) {
    const worktree = await findWorktree(host, requiredName(words));
    const { name, branch } = worktree;
    const [activity] = force || yes ? [] : await observe(host, [worktree]);
    const busy = activity?.state === "working" ? "removeWorking" : activity?.state === "asking" && "removeAsking";
    if (busy) await confirmOrStop(await question(busy, { name }), yes);
    const onRemoved = (head: string | undefined): void => {
      const wayBack = force && head ? ` git branch ${branch} ${head.slice(0, 12)} brings its commits back.` : "";
      tell(`Removed ${name}.${wayBack}`);
    };
    await removeWorktree(host, worktree, { force, onRemoved });
  },
});
