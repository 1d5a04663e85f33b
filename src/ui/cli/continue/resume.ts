import { findAgent, requireAgent } from "../../../agents/registry";
import type { Catalog } from "../../../catalog/catalog";
import { UnknownReference } from "../../../catalog/sessions";
import { planCompanion, planPicker } from "../../../features/continue/launch-plan";
import { UsageError } from "../../../platform/errors";
import { expandPath } from "../../../platform/host";
import type { Session } from "../../../session/model";
import { defineCommand, looksLikeReference } from "../command";
import { takeReference, takeSessionAnywhere, withCatalog } from "../sessions";
import { continueSession, finishWith } from "./continue-session";
import { type StartFlags, startFlags, startFrom, startOptions } from "./start-options";

/** Words that name no session, and could not be meant to, are searched for. Any after a quoted query are the prompt. */
async function takeOrChoose(
  catalog: Catalog,
  words: string[],
  flags: StartFlags,
): Promise<{ session: Session; rest: string[] }> {
  try {
    return await takeSessionAnywhere(catalog, words);
  } catch (error) {
    const { ref, tool, rest } = takeReference(words);
    if (!(error instanceof UnknownReference) || !ref.trim() || looksLikeReference(ref)) throw error;
    const isQuoted = /\s/.test(ref);
    const { chooseAmongHits } = await import("./choose");
    const session = await chooseAmongHits(catalog, isQuoted ? ref : [ref, ...rest].join(" "), tool, "home" in flags);
    return { session, rest: isQuoted ? rest : [] };
  }
}

export const resume = defineCommand({
  usage: "[TOOL] REF [words] [-- FLAGS]",
  details:
    "REF is a row of the last listing or an id prefix; `cw REF` is the short form. The agent starts in the\n" +
    "session's own directory, and any words are sent as the next prompt. A tool alone opens its own picker.\n" +
    "Text in place of REF is searched for, and you choose among the best hits.\n" +
    "Options go before the words, and the agent's own flags after --.",
  options: { ...startOptions, companion: { help: "open a session marked [C] in Companion's page" } },
  examples: [
    "cw resume 3",
    "cw resume kimi 97946bc7",
    'cw resume 3 "now add tests"',
    'cw resume "flaky login test"',
    "cw resume 3 -m opus -- --effort high",
    "cw resume 3 --fork",
    "cw resume 2 --cwd ../other",
    "cw resume claude",
  ],
  promptAt: ([first]) => (findAgent(first) ? 2 : 1),
  async run(call, { args }) {
    const { host, words } = call;
    const flags = startFlags(call, args);
    const picker = words.length === 1 && findAgent(words[0]);
    if (picker)
      return finishWith(
        host,
        { ...(await planPicker(host, picker, startFrom(call, []))), cwd: flags.cwd && expandPath(host, flags.cwd) },
        flags,
      )();
    const finish = await withCatalog(host, async (catalog) => {
      const { session, rest } = await takeOrChoose(catalog, words, flags);
      if (flags.companion && rest.length > 0)
        throw new UsageError("Companion takes no prompt from a terminal", "type it in its page");
      if (flags.companion) return finishWith(host, await planCompanion(host, session), flags);
      return continueSession(catalog, session, undefined, startFrom(call, rest), flags);
    });
    return finish();
  },
});

export const handoff = defineCommand({
  usage: "REF TOOL [words] [-- FLAGS]",
  details:
    "`cw REF TOOL` is the short form. It writes the conversation as a session of TOOL's own and resumes that,\n" +
    "in the source's directory. Any words are sent as the next prompt.\n" +
    "Options go before the words, and the agent's own flags after --.",
  options: startOptions,
  examples: [
    "cw 3 codex",
    "cw 3 codex -y -m gpt-5.5",
    'cw 327e2ad9 claude "now add tests"',
    "cw 3 kimi --budget 20k --dry-run",
  ],
  promptAt: ([first]) => (findAgent(first) ? 3 : 2),
  async run(call, { args }) {
    const { host, words } = call;
    const flags = startFlags(call, args);
    const finish = await withCatalog(host, async (catalog) => {
      const { session, rest } = await takeSessionAnywhere(catalog, words);
      const [tool, ...prompt] = rest;
      if (tool === undefined)
        throw new UsageError("hand it to which tool?", "name one after the session, as in cw 3 codex");
      return continueSession(catalog, session, requireAgent(tool).name, startFrom(call, prompt), flags);
    });
    return finish();
  },
});
