import { messagesOf } from "../../../catalog/archive";
import { Catalog } from "../../../catalog/catalog";
import { grepMessages, phraseOf, type Term, wordTermsOf } from "../../../catalog/search";
import { fold, type TrimMark } from "../../../session/excerpt";
import { SPEAKERS } from "../../../session/markdown";
import type { Message } from "../../../session/model";
import { type Palette, palette } from "../../display/colors";
import { entriesText, trimMark } from "../../display/transcript";
import { loadWording } from "../../i18n/choose";
import { INVERSE, inverse, wrap } from "../layout";
import type { SoughtText, TaskContext, Tasks, TranscriptLine } from "./tasks";

const PART_LINES = 2000;

function termOf({ text, match }: SoughtText): Term {
  const [phrase, words] = [phraseOf(text), wordTermsOf(text)];
  if (match === "exact" || words.length === 0) return phrase;
  return { ...phrase, pattern: new RegExp(words.map((word) => word.pattern.source).join("|"), "i") };
}

/** Tool traffic is folded to its two ends or, where it has hits, to the lines around them. */
function* folded(messages: Iterable<Message>, term: Term | undefined, mark: TrimMark): Generator<Message> {
  for (const message of messages) {
    const short = SPEAKERS[message.role] ? message.text : fold(message.text, undefined, mark);
    const [aroundHits] = term && short !== message.text ? grepMessages([message], term) : [];
    yield aroundHits ?? { ...message, text: short };
  }
}

export async function transcript(
  { session, width, sought }: Tasks["transcript"]["request"],
  { host, signal, send }: TaskContext<"transcript">,
): Promise<void> {
  using catalog = new Catalog(host);
  const term = sought && termOf(sought);
  const base = await palette(host);
  // Yellow is what marks a hit. Inverted as well, it shows without colour, and tells which wrapped lines have one.
  const colors: Palette = Object.create(base, { yellow: { value: (text: string) => inverse(base.yellow(text)) } });
  const words = await loadWording(host);
  const messages = folded(await messagesOf(catalog, session), term, trimMark(words));
  let part: TranscriptLine[] = [];
  let source = 0;
  for (const line of entriesText(messages, colors, words, term)) {
    const unwrapped = (source === 0 ? line.trimStart() : line).replaceAll("\t", "    ");
    for (const text of wrap(unwrapped, width)) part.push({ text, source, hit: text.includes(INVERSE) });
    source++;
    if (part.length < PART_LINES) continue;
    send(part);
    part = [];
    await Bun.sleep(1);
    if (signal.aborted) return;
  }
  send(part);
}
