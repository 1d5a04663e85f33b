// The preview says what the row under the cursor is. With room it shows the conversation, and otherwise a digest.
import { tildePath } from "../../platform/host";
import { isDialogue, topicText } from "../../session/model";
import { withoutMarkdown } from "../../session/plain-line";
import { oneLine } from "../../session/text";
import { highlight } from "../display/colors";
import { clip, padEnd, widest } from "../display/columns";
import { hitMarksText } from "../display/hits";
import { fitTopic } from "../display/sessions";
import { clamp, fill, spread, wrap } from "./layout";
import { lossOf, type RowStyle, soughtIn } from "./row-text";
import type { Theme } from "./theme";
import type { Background } from "./work/background";
import type { Row, Tasks } from "./work/tasks";

/** A preview needs this many lines to show the conversation. */
export const CONVERSATION_LINES = 12;
/** The heading takes the lines that it needs in a preview this tall, or narrower than this, where its facts would be cut. */
const ROOMY = { lines: 18, columns: 70 };
/** This many messages are read on each side at first. Scrolling towards the last of them fetches more. */
const REACH = 12;
/** The last row's conversation stays this long while the next is read, so that moving down the list does not flicker. */
const LINGER_MS = 120;
/** A row is read only once the cursor has stayed on it this long, so that a burst of keys reads only the last. */
const SETTLE_MS = 15;

type Part = [label: string, text: string | false | null | undefined];

/** Wraps a text, and puts all that is left of it on the last of some lines. */
function wrapWithin(text: string, width: number, most: number): string[] {
  const lines = wrap(text, width);
  return [...lines.slice(0, most - 1), clip(lines.slice(most - 1).join(" "), width)].slice(0, lines.length);
}

/** Puts as many facts on each line as fit. */
function packed(facts: string[], separator: string, width: number): string[] {
  const lines: string[] = [];
  for (const fact of facts) {
    const fits = lines.length > 0 && Bun.stringWidth(lines.at(-1) + separator + fact) <= width;
    lines.push(fits ? lines.pop() + separator + fact : fact);
  }
  return lines;
}

function headingLines({ session, activity, vault }: Row, isRoomy: boolean, { host, theme, width }: RowStyle): string[] {
  const { colors, glyphs, words, strings } = theme;
  const loss = lossOf(session);
  const known = (...facts: (string | null)[]): string[] => facts.flatMap((fact) => (fact ? oneLine(fact, 1000) : []));
  const state = activity ? `${glyphs[activity]} ${strings.legend[activity]}` : "";
  const note = vault.note && strings.preview.note[vault.note];
  const own = known(session.id, words.counted("turns", session.turns), words.time(session.updated), note);
  const place = known(tildePath(host, session.cwd), session.branch, session.model);
  if (!isRoomy) {
    return [
      spread(colors.bold(fitTopic(session, width - Bun.stringWidth(state))), state && colors.green(state), width),
      colors.dim(own.join(glyphs.separator)),
      loss ? colors.yellow(strings.legend[loss]) : colors.dim(place.join(glyphs.separator)),
    ];
  }
  return [
    ...wrapWithin(topicText(session), width, 2).map(colors.bold),
    ...packed([...own, ...place], glyphs.separator, width).map(colors.dim),
    ...(state ? [colors.green(state)] : []),
    ...(loss ? wrap(strings.legend[loss], width).map(colors.yellow) : []),
  ];
}

function keptParts({ session, hit, vault }: Row, { colors, glyphs, strings: { preview } }: Theme): Part[] {
  const summary = hit?.where === "summary" ? highlight(hit.snippet, hit.highlights, colors) : session.summary;
  return [
    [colors.magenta(preview.summary), summary],
    [colors.blue(preview.pages), vault.pages.join(glyphs.separator)],
  ];
}

function digestParts(row: Row, theme: Theme): Part[] {
  const { colors, words, strings } = theme;
  const { hit, session } = row;
  const { lastPrompt, lastWords } = session;
  const marks = hit ? hitMarksText(hit, words) : "";
  const found = hit?.place && (marks && colors.cyan(marks)) + highlight(hit.snippet, hit.highlights, colors);
  // A prompt that has had no answer is itself the session's last words.
  const reply = !found && lastWords !== lastPrompt && lastWords;
  return [
    [colors.yellow(strings.preview.hit), found],
    ...keptParts(row, theme),
    [colors.green(strings.preview.lastPrompt), !found && lastPrompt],
    [colors.cyan(strings.preview.lastWords), reply && withoutMarkdown(reply)],
  ];
}

/** Gives each part that has a text at least a line, and the last part whatever the others leave. */
function partLines(all: Part[], width: number, height: number): string[] {
  const parts = all.filter((part): part is [string, string] => Boolean(part[1]));
  const labelWidth = widest(parts.map(([label]) => label)) + 2;
  const lines: string[] = [];
  for (const [at, [label, text]] of parts.entries()) {
    const room = Math.max(1, Math.floor((height - lines.length) / (parts.length - at)));
    const shown = wrapWithin(text, width - labelWidth, room);
    lines.push(...shown.map((line, row) => padEnd(row === 0 ? label : "", labelWidth) + line));
  }
  return lines;
}

export class Preview {
  /** `page` is how many lines of the conversation are on show. */
  page = 0;
  /** The subject names the conversation that is wanted: its session, its hit and its width. */
  private subject = "";
  private request: Tasks["conversation"]["request"] | undefined;
  private shown: (Tasks["conversation"]["update"] & { subject: string }) | undefined;
  /** The view is this many lines from where it opened. */
  private offset = 0;
  private lingering: Timer | undefined;

  constructor(
    private readonly reader: Background<"conversation">,
    private readonly redraw: () => void,
  ) {}

  scroll(lines: number): void {
    const { shown, request, page } = this;
    if (!request || shown?.subject !== this.subject) return;
    const top = clamp(this.top() + lines, 0, shown.lines.length - page);
    this.offset += top - this.top(true);
    const isNearEnd = (shown.hasEarlier && top < page) || (shown.hasLater && top > shown.lines.length - 2 * page);
    if (isNearEnd && !this.reader.busy) this.load({ ...request, reach: 4 * request.reach });
  }

  render(row: Row | undefined, text: string, height: number, base: RowStyle): string[] {
    const style = { ...base, width: Math.max(1, base.width - 2) };
    this.page = 0;
    const lines = row ? this.linesOf(row, text, height, style) : [];
    // The preview ends at the screen's edge, which cuts any line that is too long.
    return fill(lines, height).map((line) => ` ${line}`);
  }

  private linesOf(row: Row, text: string, height: number, style: RowStyle): string[] {
    const { theme, width } = style;
    const { colors, words } = theme;
    if (row.folded) {
      const line = ({ session }: Row): string => `${colors.dim(words.time(session.updated))}  ${topicText(session)}`;
      return row.folded.slice(0, height).map(line);
    }
    const isRoomy = height >= CONVERSATION_LINES;
    const heading = headingLines(row, isRoomy && (height >= ROOMY.lines || width < ROOMY.columns), style);
    const digest = (): string[] => partLines(digestParts(row, theme), width, height - heading.length);
    if (!isRoomy) return [...heading, ...digest()];

    this.follow(row, text, width);
    const { failure } = this.reader;
    if (failure) return [...heading, ...wrap(colors.yellow(oneLine(failure, 400)), width), ...digest()];
    if (!this.shown?.lines.length) return [...heading, theme.rule(width), ...digest()];
    const marks = row.hit ? hitMarksText(row.hit, words) : "";
    const rule = (marks && colors.cyan(marks)) + theme.rule(Math.max(0, width - Bun.stringWidth(marks)));
    const head = [...heading, ...partLines(keptParts(row, theme), width, 3), rule];
    this.page = Math.max(1, height - head.length);
    return [...head, ...this.shown.lines.slice(this.top(), this.top() + this.page)];
  }

  /** A hit opens a third of the way down and a last message at the top, unless that would leave lines empty. */
  private top(unbounded = false): number {
    const { lines = [], anchor = 0, isHit } = this.shown ?? {};
    const last = lines.length - this.page;
    const top = clamp(anchor - (isHit ? Math.floor(this.page / 3) : 0), 0, last) + this.offset;
    return unbounded ? top : clamp(top, 0, last);
  }

  private follow(row: Row, text: string, width: number): void {
    const { session, hit } = row;
    const [sought, place] = [soughtIn(row, text), hit?.place];
    const subject = JSON.stringify([session.key, session.updated, sought, place, width]);
    if (subject === this.subject) return;
    this.subject = subject;
    this.lingering ??= setTimeout(() => {
      this.lingering = this.shown = undefined;
      this.redraw();
    }, LINGER_MS).unref();
    const role = hit?.place && hit.where !== "title" && hit.where !== "summary" ? hit.where : "user";
    const request = { session, width, sought, place, reach: REACH, inTools: !isDialogue({ role }) };
    setTimeout(() => subject === this.subject && this.load(request), SETTLE_MS).unref();
  }

  private load(request: Tasks["conversation"]["request"]): void {
    const { subject } = this;
    this.request = request;
    this.reader.start(request, (update) => {
      if (subject !== this.subject) return;
      const fromAnchor = this.shown?.subject === subject ? this.top() - this.shown.anchor : undefined;
      clearTimeout(this.lingering);
      [this.shown, this.offset, this.lingering] = [{ ...update, subject }, 0, undefined];
      if (fromAnchor !== undefined) this.offset = update.anchor + fromAnchor - this.top();
    });
  }
}
