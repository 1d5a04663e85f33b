import { planFolder } from "../../../agents/adapters/codebuddy-gui";
import { plainStart } from "../../../agents/kit/arguments";
import type { Catalog } from "../../../catalog/catalog";
import { withListedHomes } from "../../../catalog/sessions";
import { CLIENTS, clientOf, hasTranscript, isGui, requireClient } from "../../../features/cb/clients";
import { CB_SERIES, findTargets } from "../../../features/cb/rows";
import { CwError, UsageError } from "../../../platform/errors";
import { localDirectory } from "../../../platform/homes";
import { expandPath } from "../../../platform/host";
import type { Session } from "../../../session/model";
import { defineCommand, homeOption, yesOption } from "../command";
import { continueSession, finishWith } from "../continue/continue-session";
import { tell } from "../output";
import { withCatalog } from "../sessions";
import { clientTable, numberRows } from "./table";

const MAX_MATCHES_SHOWN = 20;

/** Several matches are listed, and numbered, rather than guessed between. */
async function onlyTarget(catalog: Catalog, target: string): Promise<Session> {
  const matches = await findTargets(catalog, target);
  if (matches.length === 1) return matches[0] as Session;
  const shown = matches.slice(0, MAX_MATCHES_SHOWN);
  const rows = shown.map((session) => ({ session }));
  tell(await clientTable(catalog, rows, { plain: true }));
  numberRows(catalog.host, shown);
  throw new CwError(`${matches.length} sessions match "${target}"`, "give one of these row numbers");
}

export const resume = defineCommand({
  usage: "TARGET [words]",
  details:
    "TARGET is a row of the last cb listing, or [CLIENT:] and an id prefix or part of a directory; `cb N` is the\n" +
    "short form. Only the CLI reopens a conversation, and takes words as its next prompt. The other two open on its folder.",
  options: {
    to: {
      value: "CLIENT",
      help: "continue in cli, vscode or desktop; cli is handed the transcript",
      followsPrompt: true,
    },
    cwd: { value: "DIR", help: "continue in another directory", followsPrompt: true },
    history: { help: "ask VS Code to show CodeBuddy's list of conversations" },
    "dry-run": { help: "print what would be done, and do nothing", followsPrompt: true },
    ...homeOption,
    ...yesOption,
  },
  promptAt: () => 1,
  examples: ["cb resume 3", "cb resume cli:01a0f6ee", "cb 3 --to cli --dry-run"],
  async run({ host: own, flags, words: [target, ...words], passed }) {
    if (target === undefined)
      throw new UsageError("which session?", "give a row of the last cb listing, or an id prefix");
    const host = withListedHomes(own, CB_SERIES);
    const finish = await withCatalog(host, async (catalog) => {
      const session = await onlyTarget(catalog, target);
      const agent = CLIENTS[flags.to === undefined ? clientOf(session) : requireClient(flags.to)];
      if (isGui(agent)) {
        if (words.length > 0) throw new UsageError(`${agent.label} takes no prompt from a terminal`, "add --to cli");
        const folder = flags.cwd === undefined ? localDirectory(host, session.cwd) : expandPath(host, flags.cwd);
        return finishWith(host, await planFolder(host, agent, folder, flags.history), flags);
      }
      if (!hasTranscript(session)) {
        throw new CwError(
          `${CLIENTS[clientOf(session)].label} kept no transcript of this conversation, so there is nothing to hand over`,
          `cb resume ${target} opens its folder, and cw ${agent.name} starts a new session`,
        );
      }
      return continueSession(
        catalog,
        session,
        flags.to && agent.name,
        { ...plainStart(words.join(" ")), own: passed },
        flags,
      );
    });
    return finish();
  },
});
