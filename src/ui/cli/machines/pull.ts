import { sessionJson } from "../../../catalog/sessions";
import { pullSession, resolveRemote } from "../../../features/machines/pull";
import { expandPath, tildePath } from "../../../platform/host";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson } from "../output";
import { onlyReference, withCatalog } from "../sessions";

export const pull = defineCommand({
  usage: "[TOOL] REF",
  details:
    "It writes a masked copy as a session of the same agent here, and leaves the original where it is. Its directory\n" +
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
      const { session, written } = await pullSession(catalog, remote, flags.cwd && expandPath(host, flags.cwd));
      const where = tildePath(host, session.cwd);
      if (flags.json) printJson({ ...sessionJson(session), from: remote.machine, written });
      else {
        print(
          written
            ? `Pulled "${session.title}" from ${remote.machine} into ${where}`
            : `"${session.title}" is here already, in ${where}`,
        );
        print(`Resume it: cw resume ${session.tool} ${session.id}`);
      }
      return 0;
    }),
});
