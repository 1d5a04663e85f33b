import { parseJson } from "../../../features/machines/machine-index";
import { answerPeer } from "../../../features/machines/peer";
import { UsageError } from "../../../platform/errors";
import { isTerminal } from "../../../platform/terminal";
import type { TrimMark } from "../../../session/excerpt";
import { trimMark } from "../../display/transcript";
import { ENGLISH, wordingOf } from "../../i18n/choose";
import { languageNamed } from "../../i18n/languages";
import { defineCommand } from "../command";
import { print } from "../output";
import { page } from "../pager";
import { withCatalog } from "../sessions";

const HEARTBEAT_MS = 500;

async function markIn(locale: string): Promise<TrimMark> {
  return trimMark(await wordingOf(languageNamed(locale) ?? ENGLISH));
}

export const peer = defineCommand({
  details: "Another machine's cw runs this over ssh, to search here or fetch a session. The request is JSON on stdin.",
  options: {},
  examples: [`echo '{"version":1,"ask":"search","text":"lock","options":{"limit":5}}' | cw peer`],
  run: ({ host }) =>
    withCatalog(host, async (catalog) => {
      if (isTerminal(0)) throw new UsageError("cw peer reads a request from another cw", "see cw peer --help");
      const request = parseJson(await Bun.stdin.text());
      // A first search builds the index. Blank lines tell the asker that this is work and not a hang.
      const heartbeat = setInterval(() => print(""), HEARTBEAT_MS);
      await page(host, await answerPeer(catalog, request, markIn).finally(() => clearInterval(heartbeat)));
    }),
});
