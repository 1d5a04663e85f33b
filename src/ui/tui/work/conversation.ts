// The preview has what was said around a hit, or at a session's end. Of the tool traffic, it has only the hit.
import { Catalog } from "../../../catalog/catalog";
import { fold, type Gap, type MessageOrGap, type TrimMark } from "../../../session/excerpt";
import { SPEAKERS } from "../../../session/markdown";
import type { Message } from "../../../session/model";
import { type Palette, PLAIN, palette } from "../../display/colors";
import { trimMark } from "../../display/transcript";
import { loadWording } from "../../i18n/choose";
import type { TaskContext, Tasks } from "./tasks";
import { drawnLines, messagesAt, type Restyle } from "./transcript";

/** A longer message, which is mostly something pasted, is folded to its two ends unless it has the hit. */
const MESSAGE_CHARS = 20_000;

interface Stretch {
  messages: Message[];
  earlier: number;
  later: number;
}

function stretchAround(all: Iterable<Message>, seq: number | undefined, reach: number): Stretch {
  const stretch: Stretch = { messages: [], earlier: 0, later: 0 };
  const { messages } = stretch;
  let previous: Message | undefined;
  let room: number | undefined;
  for (const message of all) {
    if (seq !== undefined && message.seq === seq) {
      if (message.role === "result" && previous?.role === "call") messages.push(previous);
      room = messages.push(message) + reach;
    } else if (SPEAKERS[message.role]) {
      if (messages.length === room) stretch.later++;
      else if (messages.push(message) > reach && room === undefined && messages.shift()) stretch.earlier++;
    }
    previous = message;
  }
  return stretch;
}

function entriesOf({ messages, earlier, later }: Stretch, seq: number | undefined, mark: TrimMark): MessageOrGap[] {
  const gap = (count: number, last?: true): Gap[] =>
    count > 0 ? [{ role: "gap", count, toolsOnly: false, last }] : [];
  const shortened = messages.map((one) =>
    one.seq === seq ? one : { ...one, text: fold(one.text, MESSAGE_CHARS, mark) },
  );
  return [...gap(earlier), ...shortened, ...gap(later, true)];
}

/** Gives a function that turns the headings, bold and code of a reply's lines into styles. Fenced lines are left alone. */
function replyStyler(colors: Palette): Restyle {
  let fenced: Message | undefined;
  return (line, message) => {
    if (message.role !== "assistant" || colors === PLAIN) return line;
    if (/^\s*```/.test(line)) {
      fenced = fenced === message ? undefined : message;
      return colors.dim(line);
    }
    if (fenced === message) return line;
    const styled = (text: string): string =>
      text.replace(/(?<!`)`([^`]+)`(?!`)|(?<![\w*])\*\*(?=[^\s*])(.*?[^\s*])\*\*(?![\w*])/g, (_, code, bold) =>
        code ? colors.cyan(code) : colors.bold(styled(bold)),
      );
    const heading = /^#{1,6} (.+)/.exec(line)?.[1];
    return heading ? colors.bold(styled(heading)) : styled(line);
  };
}

/** Replies that follow one another had tool calls between them, and get an empty line there. */
function spaced(restyle: Restyle): Restyle {
  let last: Message | undefined;
  return (line, message) => {
    const gap = last && last !== message && !line.startsWith("\n") ? "\n" : "";
    last = message;
    return gap + restyle(line, message);
  };
}

export async function conversation(
  request: Tasks["conversation"]["request"],
  { host, signal, send }: TaskContext<"conversation">,
): Promise<void> {
  using catalog = new Catalog(host);
  const [colors, words] = [await palette(host), await loadWording(host)];
  const seq = request.place?.message;
  const stretch = stretchAround(await messagesAt(catalog, request, !request.inTools), seq, request.reach);
  if (signal.aborted) return;
  const entries = entriesOf(stretch, seq, trimMark(words));
  const lines = [...(await drawnLines(host, entries, request, spaced(replyStyler(colors))))];
  const startOf = (message: number | undefined): number =>
    lines.findIndex((line) => line.message === message && line.text !== "");
  const anchors = [
    lines.findIndex((line) => line.isPlace),
    seq === undefined ? -1 : startOf(seq),
    startOf(stretch.messages.at(-1)?.seq),
  ];
  send({
    lines: lines.map(({ text }) => text),
    anchor: anchors.find((at) => at >= 0) ?? 0,
    isHit: seq !== undefined,
    hasEarlier: stretch.earlier > 0,
    hasLater: stretch.later > 0,
  });
}
