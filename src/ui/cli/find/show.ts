import { messagesOf } from "../../../catalog/archive";
import { grepMessages, phraseOf, type Term } from "../../../catalog/search";
import { messageJson, sessionJson } from "../../../catalog/sessions";
import { UsageError } from "../../../platform/errors";
import type { Host } from "../../../platform/host";
import { isTerminal } from "../../../platform/terminal";
import { excerpt, type MessageOrGap } from "../../../session/excerpt";
import { entriesMarkdown, headerMarkdown, inlineText } from "../../../session/markdown";
import type { Message, Session } from "../../../session/model";
import { outline } from "../../../session/outline";
import { palette } from "../../display/colors";
import { entriesText, headerText, trimMark } from "../../display/transcript";
import { ENGLISH, wordingOf } from "../../i18n/choose";
import { defineCommand, jsonOption } from "../command";
import { printJson, tell } from "../output";
import { page } from "../pager";
import { onlyReadableSession, withCatalog } from "../sessions";
import { userWords } from "../words";

const BOUNDED_CHARS = 24_000;

function* jsonLines(session: Session, entries: Iterable<MessageOrGap>): Generator<string> {
  yield `${JSON.stringify(sessionJson(session)).slice(0, -1)},"messages":[`;
  let separator = "";
  for (const entry of entries) {
    yield separator + JSON.stringify(entry.role === "gap" ? entry : messageJson(entry));
    separator = ",";
  }
  yield "]}";
}

function* markdownLines(session: Session, entries: Iterable<MessageOrGap>): Generator<string> {
  yield headerMarkdown(session);
  for (const paragraph of entriesMarkdown(entries)) yield `\n${paragraph}`;
}

/** Otherwise the output is Markdown, which agents read too, and so is English. */
function isForScreen(host: Host): boolean {
  return isTerminal(1) || host.env.CROSSWEAVE_COLOR === "always";
}

async function showEntries(host: Host, session: Session, entries: Iterable<MessageOrGap>, term?: Term): Promise<void> {
  if (!isForScreen(host)) return page(host, markdownLines(session, entries));
  const colors = await palette(host);
  const words = await userWords();
  function* lines(): Generator<string> {
    yield headerText(session, colors, words);
    yield* entriesText(entries, colors, words, term);
  }
  return page(host, lines());
}

async function showOutline(host: Host, session: Session, messages: Iterable<Message>): Promise<void> {
  const colors = await palette(host);
  const words = isTerminal(1) ? await userWords() : await wordingOf(ENGLISH);
  const text = isTerminal(1) ? String : inlineText;
  const lines = outline(messages).flatMap(({ number, time, prompt, calls, files }) => {
    const facts = [
      time && words.time(time),
      calls && words.counted("toolCalls", calls),
      files.length && words.fill(words.strings.transcript.edited, { files: files.join(", ") }),
    ];
    return [`${number}. ${text(prompt)}`, colors.dim(`   ${text(facts.filter(Boolean).join(" · "))}`)];
  });
  return page(host, [isTerminal(1) ? headerText(session, colors, words) : headerMarkdown(session), "", ...lines]);
}

export const show = defineCommand({
  usage: "[TOOL] REF",
  details:
    "By default: the opening, the latest recap and the newest turns, with tool output folded.\n" +
    "It is paged on a terminal, and Markdown when piped.",
  options: {
    full: { help: "everything, unfolded" },
    outline: { help: "one entry for each turn" },
    grep: { value: "TEXT", help: "only the lines around TEXT; with --full, their whole messages" },
    html: { help: "the whole session as one self-contained web page" },
    "no-redact": { help: "leave secrets unmasked, while the agent still has the original" },
    ...jsonOption,
  },
  examples: [
    "cw show 3",
    "cw show 327e2ad9 --full > session.md",
    "cw show 3 --grep ECONNRESET",
    "cw show 3 --html > session.html",
  ],
  run: ({ host, flags, words }) =>
    withCatalog(host, async (catalog) => {
      if (flags.outline && (flags.full || flags.grep !== undefined)) {
        throw new UsageError("--outline goes with neither --full nor --grep", "choose one");
      }
      if (flags.html && (flags.json || flags.outline || flags.grep !== undefined)) {
        throw new UsageError("--html goes with none of --json, --outline and --grep", "choose one");
      }
      if (flags.html && isTerminal(1)) {
        throw new UsageError(
          "--html writes a web page to stdout",
          "send it to a file, as in cw show 3 --html > session.html",
        );
      }
      const term = flags.grep === undefined ? undefined : phraseOf(flags.grep);
      catalog.forUserAlone();
      const session = await onlyReadableSession(catalog, words);
      const messages = await messagesOf(catalog, session, { mask: !flags["no-redact"] });
      if (flags.html) {
        const { sessionPage } = await import("../../web/export");
        await page(host, await sessionPage(host, session, messages, await userWords()));
        return 0;
      }
      if (flags.outline) {
        if (flags.json) printJson({ ...sessionJson(session), outline: outline(messages) });
        else await showOutline(host, session, messages);
        return 0;
      }
      const wording = await userWords();
      const missed = term && grepMessages(messages, term).next().done;
      const entries = term
        ? grepMessages(messages, term, flags.full)
        : flags.full
          ? messages
          : excerpt(messages, BOUNDED_CHARS, isForScreen(host) && !flags.json ? trimMark(wording) : undefined);
      if (flags.json) await page(host, jsonLines(session, entries));
      else if (missed) tell(wording.strings.transcript.noMatch);
      else await showEntries(host, session, entries, term);
      return missed ? 1 : 0;
    }),
});
