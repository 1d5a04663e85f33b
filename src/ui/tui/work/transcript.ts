import { messagesOf } from "../../../catalog/archive";
import { Catalog } from "../../../catalog/catalog";
import { findSpans, grepMessages, type Pattern, phraseOf, wordTermsOf } from "../../../catalog/search";
import { sessionOrRun } from "../../../catalog/sessions";
import type { Host } from "../../../platform/host";
import { fold, type MessageOrGap, type TrimMark } from "../../../session/excerpt";
import { SPEAKERS } from "../../../session/markdown";
import type { Message } from "../../../session/model";
import { type Palette, palette } from "../../display/colors";
import { entriesText, trimMark } from "../../display/transcript";
import { loadWording } from "../../i18n/choose";
import { INVERSE, inverse, wrap } from "../layout";
import type { Reading, SoughtText, TaskContext, TranscriptLine } from "./tasks";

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

/** This is given each line before it is wrapped, with the message that it is from. */
export type Restyle = (line: string, message: Message) => string;

export async function drawnLines(
  host: Host,
  entries: Iterable<MessageOrGap>,
  { width, sought, place }: Reading,
  restyle?: Restyle,
): Promise<Iterable<TranscriptLine>> {
  const term = sought && termOf(sought);
  const [base, words] = [await palette(host), await loadWording(host)];
  // Yellow is what marks a hit. Inverted as well, it shows without colour, and tells which wrapped lines have one.
  const colors: Palette = Object.create(base, { yellow: { value: (text: string) => inverse(base.yellow(text)) } });
  let source = 0;
  let current: Message | undefined;
  /** The place is the first hit from this line on. */
  let placeFrom = Number.POSITIVE_INFINITY;
  const shown = Iterator.from(entries).map((message) => {
    current = message.role === "gap" ? undefined : message;
    if (!current) return message;
    const entry = folded(current, term, trimMark(words));
    if (place && current.seq === place.message)
      placeFrom = source + (entry.text === current.text ? entry.text.slice(0, place.start).split("\n").length - 1 : 0);
    return entry;
  });
  function* lines(): Generator<TranscriptLine> {
    for (const line of entriesText(shown, colors, words, term && (({ text }) => findSpans(text, [term])))) {
      const unwrapped = (source === 0 ? line.trimStart() : line).replaceAll("\t", "    ");
      for (const text of wrap(restyle && current ? restyle(unwrapped, current) : unwrapped, width)) {
        const hit = text.includes(INVERSE);
        const isPlace = hit && source >= placeFrom;
        if (isPlace) placeFrom = Number.POSITIVE_INFINITY;
        yield { text, source, hit, isPlace, message: current?.seq };
      }
      source++;
    }
  }
  return lines();
}

/** Gives the messages of the run and the branch that a reading's place is on. */
export async function messagesAt(
  catalog: Catalog,
  { session, place }: Reading,
  dialogueOnly = false,
): Promise<Iterable<Message>> {
  return messagesOf(catalog, await sessionOrRun(catalog, session, place?.run), { branch: place?.branch, dialogueOnly });
}

export async function transcript(reading: Reading, { host, signal, send }: TaskContext<"transcript">): Promise<void> {
  using catalog = new Catalog(host);
  let part: TranscriptLine[] = [];
  for (const line of await drawnLines(host, await messagesAt(catalog, reading), reading)) {
    if (part.push(line) < PART_LINES) continue;
    send(part);
    part = [];
    await Bun.sleep(1);
    if (signal.aborted) return;
  }
  send(part);
}
