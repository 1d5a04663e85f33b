import { messagesOf } from "../../../catalog/archive";
import { Catalog } from "../../../catalog/catalog";
import { findSpans, grepMessages, type Pattern, phraseOf, wordTermsOf } from "../../../catalog/search";
import { sessionOrRun } from "../../../catalog/sessions";
import { fold, type TrimMark } from "../../../session/excerpt";
import { SPEAKERS } from "../../../session/markdown";
import type { Message } from "../../../session/model";
import { type Palette, palette } from "../../display/colors";
import { entriesText, trimMark } from "../../display/transcript";
import { loadWording } from "../../i18n/choose";
import { INVERSE, inverse, wrap } from "../layout";
import type { SoughtText, TaskContext, Tasks, TranscriptLine } from "./tasks";

const PART_LINES = 2000;

function termOf({ text, match }: SoughtText): Pattern {
  const words = match === "exact" ? [] : wordTermsOf(text);
  if (words.length === 0) return phraseOf(text);
  return { pattern: new RegExp(words.map((word) => word.pattern.source).join("|"), "i") };
}

/** Tool traffic is folded to its two ends or, where it has hits, to the lines around them. */
function folded(message: Message, term: Pattern | undefined, mark: TrimMark): Message {
  const short = SPEAKERS[message.role] ? message.text : fold(message.text, undefined, mark);
  const [aroundHits] = term && short !== message.text ? grepMessages([message], term) : [];
  return aroundHits ?? { ...message, text: short };
}

export async function transcript(
  { session, width, sought, place }: Tasks["transcript"]["request"],
  { host, signal, send }: TaskContext<"transcript">,
): Promise<void> {
  using catalog = new Catalog(host);
  const term = sought && termOf(sought);
  const base = await palette(host);
  // Yellow is what marks a hit. Inverted as well, it shows without colour, and tells which wrapped lines have one.
  const colors: Palette = Object.create(base, { yellow: { value: (text: string) => inverse(base.yellow(text)) } });
  const words = await loadWording(host);
  const messages = await messagesOf(catalog, await sessionOrRun(catalog, session, place?.run), {
    branch: place?.branch,
  });
  let part: TranscriptLine[] = [];
  let source = 0;
  /** The place is the first hit from this line on. */
  let placeFrom = Number.POSITIVE_INFINITY;
  const entries = Iterator.from(messages).map((message) => {
    const entry = folded(message, term, trimMark(words));
    if (place && message.seq === place.message)
      placeFrom =
        source + (entry.text === message.text ? message.text.slice(0, place.start).split("\n").length - 1 : 0);
    return entry;
  });
  for (const line of entriesText(entries, colors, words, term && (({ text }) => findSpans(text, [term])))) {
    const unwrapped = (source === 0 ? line.trimStart() : line).replaceAll("\t", "    ");
    for (const text of wrap(unwrapped, width)) {
      const hit = text.includes(INVERSE);
      const isPlace = hit && source >= placeFrom;
      if (isPlace) placeFrom = Number.POSITIVE_INFINITY;
      part.push({ text, source, hit, isPlace });
    }
    source++;
    if (part.length < PART_LINES) continue;
    send(part);
    part = [];
    await Bun.sleep(1);
    if (signal.aborted) return;
  }
  send(part);
}
