import { findAgent } from "../../../agents/registry";
import { newestThreads, projectOf } from "../../../catalog/sessions";
import { CwError } from "../../../platform/errors";
import { tildePath } from "../../../platform/host";
import { defineCommand } from "../command";
import { tell } from "../output";
import { withCatalog } from "../sessions";
import { describeSession } from "../tidy/consent";
import { refuseNearMiss } from "./near-miss";
import { handoff } from "./resume";

/** A person's session is looked for among this many, before one that a script ran is taken. */
const LOOKED_AT = 200;

export const last = defineCommand({
  ...handoff,
  usage: "[TOOL] [words]",
  details:
    "It takes the newest session of this project, in any agent, and passes over those that you hid or a script ran.\n" +
    "With TOOL it is the same as `cw REF TOOL`, and without it `cw REF`.",
  examples: ["cw last", "cw last codex", 'cw last claude "now add tests"'],
  promptAt: ([first]) => (findAgent(first) ? 1 : 0),
  async run({ host, words }, router) {
    const { root } = projectOf(host.cwd);
    const session = await withCatalog(host, async (catalog) => {
      const recent = await newestThreads(catalog, { project: root, limit: LOOKED_AT });
      return recent.find(({ scripted }) => !scripted) ?? recent[0];
    });
    if (!session) throw new CwError(`${tildePath(host, root)} has no session yet`, "cw lists those of every project");
    if (!findAgent(words[0])) await refuseNearMiss(router.commands, session.id, words);
    tell(describeSession(session));
    return router.run([findAgent(words[0]) ? "handoff" : "resume", `${session.tool}:${session.id}`, ...router.args]);
  },
});
