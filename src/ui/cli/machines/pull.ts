import { requireAgent } from "../../../agents/registry";
import { activeRoots } from "../../../agents/stores";
import type { Catalog } from "../../../catalog/catalog";
import { sessionJson } from "../../../catalog/sessions";
import { fetchSession } from "../../../features/machines/fetch";
import { directoryHere, pullSession, resolveRemote } from "../../../features/machines/pull";
import { expandPath, tildePath } from "../../../platform/host";
import type { RemoteSession, Session } from "../../../session/model";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson } from "../output";
import { onlyReference, withCatalog } from "../sessions";
import { confirmOrStop, question } from "../words";

export const pull = defineCommand({
  usage: "[TOOL] REF",
  details:
    "It writes a masked copy as a session of the same agent here, and changes nothing on the other machine. Its directory\n" +
    "is a checkout of the same git remote, or else the same path from your home folder.",
  options: {
    cwd: { value: "DIR", help: "the directory to continue in" },
    ...jsonOption,
    ...yesOption,
  },
  examples: ["cw pull 21", "cw pull 327e2ad9 --cwd ~/src/app"],
  run: ({ host, flags, words }) =>
    withCatalog(host, async (catalog) => {
      const { ref, tool } = onlyReference(words);
      const remote = await resolveRemote(catalog, ref, tool);
      const { session, written, original } = await pullSession(
        catalog,
        remote,
        flags.cwd && expandPath(host, flags.cwd),
      );
      const where = tildePath(host, session.cwd);
      if (flags.json) printJson({ ...sessionJson(session), from: remote.machine, written, original });
      else {
        print(
          written
            ? `Pulled "${session.title}" from ${remote.machine} into ${where}`
            : `"${session.title}" is here already, in ${where}`,
        );
        print(`Resume it: cw resume ${session.tool} ${session.id}`);
      }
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
  const fetched = await fetchSession(catalog, remote);
  const root = activeRoots(target, catalog.host)[0] ?? "";
  return { ...fetched.session, root, cwd: await directoryHere(catalog, fetched, cwd) };
}
