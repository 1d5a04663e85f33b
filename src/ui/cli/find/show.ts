import { writtenIn } from "../../../catalog/archive";
import type { Catalog } from "../../../catalog/catalog";
import { findSpans, grepMessages, phraseOf, type Span } from "../../../catalog/search";
import { type ListedPlace, messageJson, sessionJson } from "../../../catalog/sessions";
import { tokensOfSession } from "../../../features/insight/stats/session-cost";
import type { Tokens } from "../../../features/insight/stats/tokens";
import { CwError, UsageError } from "../../../platform/errors";
import type { Host } from "../../../platform/host";
import { isTerminal } from "../../../platform/terminal";
import { excerpt, type MessageOrGap } from "../../../session/excerpt";
import { entriesMarkdown, headerMarkdown, inlineText } from "../../../session/markdown";
import type { Message, Session } from "../../../session/model";
import { outline } from "../../../session/outline";
import { type OtherBranch, otherBranches } from "../../../session/turn-tree";
import { palette } from "../../display/colors";
import { costFact } from "../../display/cost";
import { hitMarksText } from "../../display/hits";
import { entriesText, headerText, trimMark } from "../../display/transcript";
import { ENGLISH, wordingOf } from "../../i18n/choose";
import type { Wording } from "../../i18n/wording";
import { defineCommand, type Flags, jsonOption } from "../command";
import { printJson, tell } from "../output";
import { page } from "../pager";
import { onlySessionAnywhere, withCatalog } from "../sessions";
import { userWords } from "../words";
import { commandFor, listedPlace, messagesInTurn, type Opened, open, openView, type Part, partNotes } from "./place";

const BOUNDED_CHARS = 24_000;
/** On a screen, so little precedes a hit that it is in sight at once. */
const ON_SCREEN = { lead: 300, leadLines: 2 };

const options = {
  full: { help: "everything, unfolded" },
  outline: { help: "one entry for each turn, and the other branches" },
  turn: { value: "N", help: "only this turn, as --outline numbers them" },
  branch: { value: "N", help: "a branch that was rewound, or continued in another terminal" },
  grep: { value: "TEXT", help: "only the lines around TEXT; with --full, their whole messages" },
  html: { help: "the whole session as one self-contained web page" },
  "no-redact": { help: "leave secrets unmasked, while the agent still has the original" },
  ...jsonOption,
} as const;

type GivenFlags = Flags<typeof options>;

interface View {
  session: Session;
  tokens?: Tokens;
  entries: Iterable<MessageOrGap>;
  /** These sentences follow the header. */
  notes: string[];
  spansIn?(message: Message): Span[];
}

function* jsonLines({ session, tokens, entries }: Omit<View, "notes">): Generator<string> {
  yield `${JSON.stringify({ ...sessionJson(session), tokens: tokens ?? null }).slice(0, -1)},"messages":[`;
  let separator = "";
  for (const entry of entries) {
    yield separator + JSON.stringify(entry.role === "gap" ? entry : messageJson(entry));
    separator = ",";
  }
  yield "]}";
}

function* markdownLines({ session, tokens, entries, notes }: View, english: Wording): Generator<string> {
  yield headerMarkdown(session, costFact(tokens, english));
  if (notes.length > 0) yield `\n> ${inlineText(notes.join(" "))}`;
  for (const paragraph of entriesMarkdown(entries)) yield `\n${paragraph}`;
}

/** Otherwise the output is Markdown, which agents read too, and so is English. */
function isForScreen(host: Host): boolean {
  return isTerminal(1) || host.env.CROSSWEAVE_COLOR === "always";
}

function wordsFor(host: Host): Promise<Wording> {
  return isForScreen(host) ? userWords() : wordingOf(ENGLISH);
}

async function showEntries(host: Host, view: View): Promise<void> {
  const words = await wordsFor(host);
  if (!isForScreen(host)) return page(host, markdownLines(view, words));
  const colors = await palette(host);
  function* lines(): Generator<string> {
    yield headerText(view.session, colors, words, costFact(view.tokens, words));
    yield* view.notes.map((note) => colors.cyan(note));
    yield* entriesText(view.entries, colors, words, view.spansIn);
  }
  return page(host, lines());
}

async function showOutline(
  host: Host,
  { session, messages, tokens }: Opened & Pick<View, "tokens">,
  branches: OtherBranch[],
): Promise<void> {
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
  if (branches.length > 0) lines.push("", colors.bold(words.strings.transcript.place.branches));
  for (const { branch, turns, lastPrompt } of branches)
    lines.push(`- ${colors.dim(`--branch ${branch} (${words.counted("turns", turns)}):`)} ${text(lastPrompt)}`);
  const cost = costFact(tokens, words);
  return page(host, [
    isTerminal(1) ? headerText(session, colors, words, cost) : headerMarkdown(session, cost),
    "",
    ...lines,
  ]);
}

/** Gives false, and says why, if the place can no longer be had. */
async function showPlace(catalog: Catalog, listed: Session, place: ListedPlace): Promise<boolean> {
  const { host } = catalog;
  const words = await wordsFor(host);
  const text = words.strings.transcript.place;
  const request = {
    budget: BOUNDED_CHARS,
    around: { ...place, ...(isForScreen(host) ? ON_SCREEN : { lead: BOUNDED_CHARS / 3 }) },
  };
  const opened = await openView(catalog, listed, place, request, isForScreen(host) ? words : undefined).catch(
    (error: unknown) => {
      if (!(error instanceof CwError) || !(place.run || place.branch)) throw error;
      catalog.notices.add(error.message);
    },
  );
  if (opened && !opened.hit) catalog.notices.add(text.moved);
  if (!opened?.hit) return false;
  const { session, entries, hit } = opened;
  const command = commandFor(catalog, listed, place);
  const notes = [
    ...partNotes(listed, place, words),
    ...(hit.turn > 0 ? [words.fill(text.turn, { turn: hit.turn, total: hit.total })] : []),
    ...(command ? [words.fill(text.whole, { command: `${command} --full` })] : []),
  ];
  const spansIn = ({ seq }: Message): Span[] => (seq === hit.message ? [[hit.start, hit.end]] : []);
  const tokens = await tokensOfSession(catalog, session);
  await showEntries(host, { session, tokens, entries, notes, spansIn });
  return true;
}

async function showBounded(catalog: Catalog, listed: Session, part: Part, asJson = false): Promise<void> {
  const { host } = catalog;
  const words = await wordsFor(host);
  const marksIn = isForScreen(host) && !asJson ? words : undefined;
  const { session, entries } = await openView(catalog, listed, part, { budget: BOUNDED_CHARS }, marksIn);
  const tokens = await tokensOfSession(catalog, session);
  if (asJson) await page(host, jsonLines({ session, tokens, entries }));
  else await showEntries(host, { session, tokens, entries, notes: partNotes(listed, part, words) });
}

/** A view that was asked for by its options is of the session itself, and so may lack the hit. */
async function pointToHit(catalog: Catalog, listed: Session, place: ListedPlace): Promise<void> {
  const command = (place.run || place.branch) && commandFor(catalog, listed, place);
  if (!command) return;
  const words = await userWords();
  const marks = hitMarksText({ place, aside: place.branch ? "branch" : null }, words);
  catalog.notices.add(`${words.strings.picker.preview.hit} ${marks.trimEnd()}: ${command}`);
}

function numberFrom(flags: GivenFlags, name: "turn" | "branch"): number | undefined {
  const typed = flags[name];
  if (typed === undefined) return undefined;
  if (/^[1-9]\d{0,8}$/.test(typed)) return Number(typed);
  throw new UsageError(`--${name} cannot be "${typed}"`, "give a number that cw show REF --outline lists");
}

function checkFlags({ outline, full, grep, html, json, turn }: GivenFlags): void {
  if (outline && (full || grep !== undefined || turn !== undefined))
    throw new UsageError("--outline goes with none of --full, --grep and --turn", "choose one");
  if (html && (json || outline || grep !== undefined || turn !== undefined))
    throw new UsageError("--html goes with none of --json, --outline, --grep and --turn", "choose one");
  if (html && isTerminal(1))
    throw new UsageError(
      "--html writes a web page to stdout",
      "send it to a file, as in cw show 3 --html > session.html",
    );
}

export const show = defineCommand({
  usage: "[TOOL] REF",
  details:
    "By default: the opening, the latest recap and the newest turns, with tool output folded. A row of a search, with no\n" +
    "option, opens at its hit. It is paged on a terminal, and Markdown when piped.",
  options,
  examples: [
    "cw show 3",
    "cw show 327e2ad9 --full > session.md",
    "cw show 3 --turn 12",
    "cw show 3 --grep ECONNRESET",
    "cw show 3 --html > session.html",
  ],
  run: ({ host, flags, words }) =>
    withCatalog(host, async (catalog) => {
      checkFlags(flags);
      const [turn, branch] = [numberFrom(flags, "turn"), numberFrom(flags, "branch")];
      const term = flags.grep === undefined ? undefined : phraseOf(flags.grep);
      catalog.forUserAlone();
      const listed = await onlySessionAnywhere(catalog, words);
      const place = branch ? undefined : listedPlace(catalog, words);
      const isPlain = Object.keys(options).every((name) => !(name in flags));
      if (place && isPlain && (await showPlace(catalog, listed, place))) return 0;
      if (place && !isPlain) await pointToHit(catalog, listed, place);

      const part = { branch, mask: !flags["no-redact"] };
      const isBounded = !(flags.html || flags.outline || flags.full || turn || term);
      if (isBounded) {
        await showBounded(catalog, listed, part, flags.json);
        return 0;
      }

      const opened = await open(catalog, listed, part);
      const { session } = opened;
      if (flags.html) {
        const { sessionPage } = await import("../../web/export");
        await page(host, await sessionPage(host, session, opened.messages, await userWords()));
        return 0;
      }
      const tokens = await tokensOfSession(catalog, session);
      if (flags.outline) {
        const branches = otherBranches(await writtenIn(catalog, session, { dialogueOnly: true }));
        if (flags.json)
          printJson({ ...sessionJson(session), tokens: tokens ?? null, outline: outline(opened.messages), branches });
        else await showOutline(host, { ...opened, tokens }, branches);
        return 0;
      }
      const wording = await wordsFor(host);
      const messages = turn ? messagesInTurn(opened.messages, turn) : opened.messages;
      const missed = term && grepMessages(messages, term).next().done;
      const entries = term
        ? grepMessages(messages, term, flags.full)
        : flags.full
          ? messages
          : excerpt(messages, BOUNDED_CHARS, isForScreen(host) && !flags.json ? trimMark(wording) : undefined);
      const spansIn = term && (({ text }: Message): Span[] => findSpans(text, [term]));
      if (flags.json) await page(host, jsonLines({ session, tokens, entries }));
      else if (missed) tell((await userWords()).strings.transcript.noMatch);
      else
        await showEntries(host, { session, tokens, entries, notes: partNotes(listed, { branch }, wording), spansIn });
      return missed ? 1 : 0;
    }),
});
