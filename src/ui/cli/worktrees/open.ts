import { nameSome } from "../../../features/worktrees/changes";
import { INCLUDE_FILE } from "../../../features/worktrees/copies";
import { createWorktrees, runSetup } from "../../../features/worktrees/create";
import { agentOf, instruct } from "../../../features/worktrees/instruct";
import { isolationEnvironment, uniqueName } from "../../../features/worktrees/isolation";
import type { Lacks } from "../../../features/worktrees/lacks";
import { chooseLaunchers, type Launcher, namesFor, takePendingLaunch } from "../../../features/worktrees/launcher";
import { findWorktree } from "../../../features/worktrees/lookup";
import { checkOpenOptions, type OpenOptions, openWorktree } from "../../../features/worktrees/open";
import { worktreeJson } from "../../../features/worktrees/rail";
import { requireFolder } from "../../../features/worktrees/repository";
import { readSettings, SETTINGS_FILE } from "../../../features/worktrees/settings";
import type { Worktree } from "../../../features/worktrees/store";
import { hasTmux } from "../../../features/worktrees/tmux";
import { CwError, describeError, UsageError } from "../../../platform/errors";
import { expandPath, type Host, tildePath } from "../../../platform/host";
import { replaceProcess, runInForeground } from "../../../platform/process";
import { isTerminal } from "../../../platform/terminal";
import { defineCommand, type Flags, type Invocation, jsonOption } from "../command";
import { keepInBackground } from "../keeping";
import { print, printJson, tell, warn } from "../output";
import { findSession, withCatalog } from "../sessions";
import { requireWords } from "./target";

const options = {
  launch: { value: "LAUNCHER", help: "start an agent there, or a command saved under launchers in your config" },
  from: { value: "REF", help: "hand a session to the agent (by default, to the session's own)" },
  model: { short: "m", value: "MODEL", help: "the agent's model, as in cw TOOL" },
  yolo: { short: "y", help: "let the agent act without asking, as in cw TOOL" },
  "add-dir": { value: "DIR", multiple: true, help: "another folder for the agent, as in cw TOOL" },
  "no-context": { help: "start the agent without the project's briefing" },
  detach: { short: "d", help: "print the path, and stay in this shell" },
  ...jsonOption,
  yes: { help: "do not ask" },
} as const;

type GivenFlags = Flags<typeof options>;

/** Gives the flags to pass on to `cw TOOL`, which runs in another directory. */
function launchFlags({ host, flags }: Invocation<typeof options>, args: string[], task: string | undefined): string[] {
  const passed = [
    ...(flags.model === undefined ? [] : ["--model", flags.model]),
    ...(flags["add-dir"] ?? []).flatMap((folder) => ["--add-dir", expandPath(host, folder)]),
    ...(flags["no-context"] ? ["--no-context"] : []),
  ];
  // Other commands take -y for "do not ask", and a script that passes it to all of them has given an agent no licence.
  const isMeant = args.includes("--yolo") || task !== undefined || passed.length > 0;
  if (flags.yolo && isMeant) return [...passed, "--yolo"];
  if (flags.yolo && (flags.launch || flags.from))
    warn("-y alone leaves the agent its usual permissions; --yolo lets it act without asking");
  return passed;
}

function taskIn(words: string[]): string | undefined {
  return words.slice(1).join(" ").trim() || undefined;
}

async function launchersFrom(invocation: Invocation<typeof options>, args: string[]): Promise<Launcher[]> {
  const { host, flags, words } = invocation;
  const { from: ref, launch } = flags;
  const task = taskIn(words);
  const passed = launchFlags(invocation, args, task);
  if (passed.length > 0 && launch === undefined && ref === undefined)
    throw new UsageError(`${passed[0]} is for an agent that is being started`, "name one with --launch");
  const from = ref === undefined ? undefined : await withCatalog(host, (catalog) => findSession(catalog, { ref }));
  return chooseLaunchers(host, { launch, from, task, flags: passed });
}

function detaches(host: Host, flags: GivenFlags, launchers: Launcher[]): boolean {
  const [launcher] = launchers;
  // tmux cannot attach without a terminal, and a shell without one has nobody to talk to.
  const unattended = !(isTerminal(0) && isTerminal(1)) && (hasTmux(host) || !launcher);
  const detach = flags.detach || flags.json || launchers.length > 1 || unattended;
  checkOpenOptions(host, { launcher, detach });
  return detach;
}

/** Gives false when the set-up command ran and failed. One that is not trusted is only left out. */
export async function setUp(host: Host, worktree: Worktree): Promise<boolean> {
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

function tellLacks({ files, lockFiles, submodules, setup }: Lacks): void {
  if (files.length > 0)
    warn(`a worktree lacks ${nameSome(files)}, which git ignores; cw copies in the files that ${INCLUDE_FILE} lists`);
  const missing = [submodules && "its submodules", lockFiles.length > 0 && `the packages of ${nameSome(lockFiles)}`];
  if (!missing.some(Boolean)) return;
  const mend = `put {"setup": ${JSON.stringify(setup)}} in ${SETTINGS_FILE}, and run cw config trust`;
  warn(`a worktree lacks ${missing.filter(Boolean).join(" and ")}; ${mend}`);
}

async function openedJson(host: Host, worktree: Worktree): Promise<object> {
  const env = isolationEnvironment(host, worktree, await readSettings(worktree.project.root));
  return { ...worktreeJson(worktree), env, tmux: hasTmux(host) ? uniqueName(worktree) : null };
}

async function enter(host: Host, worktree: Worktree, flags: GivenFlags, opening: OpenOptions): Promise<number> {
  const steps = await openWorktree(host, worktree, opening);
  const last = steps.pop();
  if (!last && !flags.json) print(worktree.path);
  let code = 0;
  for (const step of steps) code = await runInForeground(host, step);
  if (!last || !isTerminal(0)) return code;
  await keepInBackground(host);
  return replaceProcess(host, last);
}

export const create = defineCommand({
  usage: "NAME [TEXT]",
  details:
    "The branch is cw/NAME. The shell runs in tmux when that is installed, and so outlives this terminal. It has ten\n" +
    "ports of its own from $PORT, and a cache folder in $CW_CACHE_DIR. TEXT is the task that the agent starts on.\n" +
    "Several launchers, with commas between, each get a worktree named NAME-LAUNCHER, and the JSON is then a list.",
  options: { base: { value: "BRANCH", help: "start from, and land on, this branch (the current one)" }, ...options },
  examples: [
    'cw work new tax --launch claude "add tax to the cart"',
    'cw work new tax --launch claude,codex "add tax to the cart"',
    "cw work new retry --from 3 --launch codex --detach",
  ],
  async run(invocation, { args }) {
    const { host, flags, words } = invocation;
    const [name] = requireWords(words);
    const launchers = await launchersFrom(invocation, args);
    if (launchers.length === 0 && taskIn(words))
      throw new UsageError(`there is no agent to give "${words[1]}" to`, "name one with --launch, or give one NAME");
    const detach = detaches(host, flags, launchers);
    const { worktrees, lacks } = await createWorktrees(host, namesFor(name, launchers), flags.base);
    for (const { branch, base, path, port } of worktrees)
      tell(`Made ${branch} from ${base} in ${tildePath(host, path)}, PORT=${port}`);
    if (lacks) tellLacks(lacks);
    let code = 0;
    for (const [at, worktree] of worktrees.entries()) {
      const ready = await setUp(host, worktree);
      if (!ready && launchers[at]) warn(`${launchers[at].name} was not started in ${worktree.name}`);
      const ended = await enter(host, worktree, flags, ready ? { launcher: launchers[at], detach } : { detach: true });
      code ||= ready ? ended : 1;
    }
    const made = flags.json ? await Promise.all(worktrees.map((worktree) => openedJson(host, worktree))) : [];
    if (flags.json) printJson(made.length > 1 ? made : made[0]);
    else if (worktrees.length > 1)
      tell("cw ui --rail follows them, cw work diff NAME shows each, and cw land NAME lands one.");
    return code;
  },
});

/** Gives a task to the agent that the worktree has, and gives the launcher if that has to be started again. */
async function giveTask(host: Host, worktree: Worktree, task: string): Promise<Launcher | undefined> {
  const agent = await withCatalog(host, (catalog) => agentOf(catalog, worktree));
  if (!agent) throw new CwError(`${worktree.name} has had no agent to give that to`, "name one with --launch");
  return instruct(host, worktree, agent, task);
}

export const open = defineCommand({
  usage: "[NAME] [TEXT]",
  details:
    "It attaches to the worktree's tmux session, or starts a new shell. A launcher gets a window of its own.\n" +
    "TEXT is a task for that launcher or, with none, for the agent that the worktree has.",
  options,
  examples: [
    "cw work open fix-login",
    'cw work open fix-login "the check fails" -d',
    "cw work open api/fix-login --launch codex",
  ],
  async run(invocation, { args }) {
    const { host, flags, words } = invocation;
    const worktree = await findWorktree(host, words[0]);
    requireFolder(worktree);
    const launchers = await launchersFrom(invocation, args);
    if (launchers.length > 1)
      throw new UsageError("a worktree takes one launcher at a time", "cw work new makes one for each");
    const detach = detaches(host, flags, launchers);
    await setUp(host, worktree);
    const task = taskIn(words);
    const launcher = launchers[0] ?? (task ? await giveTask(host, worktree, task) : undefined);
    const code = await enter(host, worktree, flags, { launcher, detach });
    if (flags.json) printJson(await openedJson(host, worktree));
    return code;
  },
});

export const start = defineCommand({
  usage: "FILE",
  details: "cw work new types this into a worktree's shell, in place of a command line that holds the task.",
  options: {},
  examples: ["cw work start launch.json"],
  run: ({ words }, router) => router.run(takePendingLaunch(requireWords(words)[0])),
});
