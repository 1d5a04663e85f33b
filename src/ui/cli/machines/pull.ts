import { requireAgent } from "../../../agents/registry";
import { activeRoots } from "../../../agents/stores";
import type { Catalog } from "../../../catalog/catalog";
import { sessionJson } from "../../../catalog/sessions";
import type { Brought } from "../../../features/machines/bring-work";
import { type Difference, differenceFrom } from "../../../features/machines/checkout";
import { fetchSession } from "../../../features/machines/fetch";
import { directoryHere, type Pulled, pullSession, resolveRemote } from "../../../features/machines/pull";
import { nameSome } from "../../../features/worktrees/changes";
import { worktreeJson } from "../../../features/worktrees/rail";
import { plural } from "../../../platform/format";
import { expandPath, type Host, tildePath } from "../../../platform/host";
import { isTerminal } from "../../../platform/terminal";
import type { RemoteSession, Session } from "../../../session/model";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson, tell, warn } from "../output";
import { onlyReference, withCatalog } from "../sessions";
import { confirm, confirmOrStop, question } from "../words";

function differenceText(host: Host, machine: string, directory: string, difference: Difference): string {
  const { branch, branchHere, lacksCommits, files, unlisted } = difference;
  const count = (files?.length ?? 0) + unlisted;
  const facts = [
    branch &&
      branchHere !== branch &&
      `it is ${branchHere ? `on ${branchHere}` : "on no branch"}, and the session was on ${branch}`,
    lacksCommits && "it lacks commits that are there",
    count > 0 &&
      `it lacks the uncommitted changes to ${plural(count, "file")}${files?.length ? ` (${nameSome(files)})` : ""}`,
    !files && "any uncommitted changes there are not known",
  ];
  const lines = facts.flatMap((fact) => (fact ? `\n  - ${fact}` : []));
  return `${tildePath(host, directory)} differs from the session's checkout on ${machine}:${lines.join("")}`;
}

function outcomeText(host: Host, machine: string, { session, written, continues }: Pulled): string {
  const where = tildePath(host, session.cwd);
  if (!written) return `"${session.title}" is here already, in ${where}`;
  return `Pulled "${session.title}" from ${machine} into ${where}${continues ? ", as the latest of its thread" : ""}`;
}

async function finishWorktree(host: Host, machine: string, { worktree, withheld }: Brought): Promise<void> {
  tell(`Made the worktree ${worktree.name}, on ${worktree.branch}`);
  if (withheld.length > 0) warn(`new files that hold a secret stayed on ${machine}: ${nameSome(withheld, 20)}`);
  await (await import("../worktrees/open")).setUp(host, worktree);
}

export const pull = defineCommand({
  usage: "[TOOL] REF",
  details:
    "It writes a masked copy as a session of the same agent here, and changes nothing on the other machine. Its directory\n" +
    "is a checkout of the same git remote, or else the same path from your home folder. If that checkout lacks the\n" +
    "session's branch, commits or uncommitted changes, cw says so and offers a worktree that has them.",
  options: {
    cwd: { value: "DIR", help: "the directory to continue in" },
    worktree: { help: "continue in a new worktree, with the session's branch and uncommitted changes" },
    ...jsonOption,
    ...yesOption,
  },
  examples: ["cw pull 21", "cw pull 21 --worktree", "cw pull 327e2ad9 --cwd ~/src/app"],
  run: ({ host, flags, words }) =>
    withCatalog(host, async (catalog) => {
      const { ref, tool } = onlyReference(words);
      const remote = await resolveRemote(catalog, ref, tool);
      const { machine } = remote;
      const offer = async (difference: Difference, directory: string): Promise<boolean> => {
        tell(differenceText(host, machine, directory, difference));
        return confirm(await question("pullWorktree", { machine }), false);
      };
      const asks = isTerminal(0) && !flags.yes && !flags.json;
      const pulled = await pullSession(catalog, remote, {
        directory: flags.cwd && expandPath(host, flags.cwd),
        worktree: flags.worktree || (asks && offer),
      });
      const { session, written, original, divergedFrom, difference, brought } = pulled;
      if (brought) await finishWorktree(host, machine, brought);
      if (difference && !(asks && difference.canBring)) {
        tell(differenceText(host, machine, session.cwd, difference));
        if (difference.canBring)
          tell(`cw pull ${remote.tool} ${remote.id} --worktree continues it in a worktree with that work.`);
      }
      if (divergedFrom)
        warn(`your copy ${divergedFrom.id} has turns that ${machine} lacks, so it stays a session of its own`);
      if (flags.json) {
        const worktree = brought && { ...worktreeJson(brought.worktree), withheld: brought.withheld };
        printJson({ ...sessionJson(session), from: machine, written, original, difference, worktree });
      } else print(`${outcomeText(host, machine, pulled)}\nResume it: cw resume ${session.tool} ${session.id}`);
    }),
});

/** Asks, then gives the session as a handoff can take it: with its messages, in a directory of this machine. */
export async function fetchForHandoff(
  catalog: Catalog,
  remote: RemoteSession,
  { tool, cwd }: { tool: string; cwd?: string },
  yes: boolean | undefined,
): Promise<Session> {
  const target = requireAgent(tool);
  await confirmOrStop(
    await question("pull", { title: remote.title, machine: remote.machine, agent: target.label }),
    yes,
  );
  const fetched = await fetchSession(catalog, remote, { checkout: true });
  const directory = await directoryHere(catalog, fetched, cwd);
  const difference = await differenceFrom(catalog.host, fetched, directory);
  if (difference) tell(differenceText(catalog.host, remote.machine, directory, difference));
  const root = activeRoots(target, catalog.host)[0] ?? "";
  return { ...fetched.session, root, cwd: directory };
}
