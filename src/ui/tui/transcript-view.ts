import type { Place } from "../../catalog/search";
import type { Session } from "../../session/model";
import { oneLine } from "../../session/text";
import { toolColor } from "../display/colors";
import { hitMarksText } from "../display/hits";
import { type Action, dispatch, hintLine, MOVEMENT, type Scrollable } from "./keys";
import { clamp, fill, spread, wrap } from "./layout";
import type { Picker } from "./picker";
import { askText } from "./prompts";
import type { View } from "./screen";
import type { SoughtText, TranscriptLine } from "./work/tasks";

// biome-ignore format: a line for each key
export const TRANSCRIPT_ACTIONS: Action<TranscriptView>[] = [
  { keys: ["enter"], help: "resume", hint: "resume", run: ({ picker, session }) => picker.resume(session) },
  { keys: ["/"], help: "find", hint: "find", run: (view) => view.askForText() },
  { keys: ["n"], help: "nextHit", hint: "nextHit", run: (view) => view.goToHit(1) },
  { keys: ["N", "p"], help: "previousHit", hint: "previousHit", run: (view) => view.goToHit(-1) },
  { keys: ["space"], help: "pageDown", run: (view) => view.scroll(view.page) },
  { keys: ["escape", "q", "left"], help: "back", hint: "back", run: (view) => view.close() },
  { keys: ["?", "f1"], help: "help", hint: "help", run: ({ picker }) => picker.showKeys("transcript") },
];

const ACTIONS = [...TRANSCRIPT_ACTIONS, ...MOVEMENT];
/** The frame is the title, the hints and a rule beside each. */
const FRAME_LINES = 4;
/** The margins are a column for the mark on the current hit and a space, and one on the right. */
const MARGINS = 3;

export class TranscriptView implements View, Scrollable {
  page = 1;
  private lines: TranscriptLine[] = [];
  /** `hits` are the lines that have a hit, and `hit` is the one of those that was last gone to. */
  private hits: number[] = [];
  private hit: number | undefined;
  private top = 0;
  private width = 0;
  /**
   * The view goes here once the lines have arrived: to the first hit, to the search's own, or to a line as numbered
   * before wrapping. Scrolling drops it.
   */
  private goal: "hit" | "place" | "end" | number | undefined;

  constructor(
    readonly picker: Picker,
    readonly session: Session,
    private sought: SoughtText | undefined,
    private readonly place?: Place | null,
  ) {
    this.goal = place ? "place" : sought && "hit";
  }

  close(): void {
    this.picker.reader.cancel();
    this.picker.screen.pop();
  }

  askForText(): void {
    askText(this.picker.screen, this.picker.theme, { label: this.picker.theme.strings.transcript.find }, (text) => {
      if (!text) return;
      this.sought = { text, match: "exact" };
      this.goal = "hit";
      this.load();
    });
  }

  goToHit(direction: 1 | -1): void {
    const { hits, hit, top, page } = this;
    if (hits.length === 0) return;
    const line = hits[hit ?? -1] ?? -1;
    // After scrolling away from the last hit, the next one counts from what is on show.
    const below = hits.findLastIndex((at) => at < top) + 1;
    const next =
      hit !== undefined && line >= top && line < top + page ? hit + direction : below + Math.min(direction, 0);
    this.showHit((next + hits.length) % hits.length);
  }

  step(direction: 1 | -1): void {
    this.scroll(direction);
  }

  scroll(lines: number): void {
    this.goal = lines === Number.POSITIVE_INFINITY && this.picker.reader.busy ? "end" : undefined;
    this.top = clamp(this.top + lines, 0, this.lines.length - this.page);
  }

  input(data: string): void {
    dispatch<TranscriptView>(ACTIONS, this, data);
  }

  render(width: number, height: number): string[] {
    const { theme, reader } = this.picker;
    const { colors, glyphs, rule } = theme;
    this.page = Math.max(1, height - FRAME_LINES);
    if (width !== this.width) {
      this.width = width;
      this.goal ??= this.lines[this.top]?.source;
      this.load();
    }
    const top = clamp(this.top, 0, this.lines.length - this.page);
    const current = this.hits[this.hit ?? -1];
    const body = reader.failure
      ? wrap(`  ${colors.yellow(oneLine(reader.failure, 400))}`, width)
      : this.lines
          .slice(top, top + this.page)
          .map(({ text }, at) => `${top + at === current ? colors.yellow(glyphs.here) : " "} ${text}`);
    const { tool, title } = this.session;
    const { place = null } = this;
    const marks = hitMarksText({ place, aside: place?.branch ? "branch" : null }, theme.words);
    return [
      spread(
        ` ${toolColor(colors, tool)(tool)}  ${marks && colors.cyan(marks)}${colors.bold(title)}`,
        colors.dim(this.status(top)),
        width - 1,
      ),
      rule(width),
      ...fill(body, this.page),
      rule(width),
      hintLine<TranscriptView>(ACTIONS, this, theme, width),
    ];
  }

  private showHit(hit: number): void {
    this.hit = hit;
    this.top = (this.hits[hit] ?? 0) - Math.floor(this.page / 3);
    this.scroll(0);
  }

  private status(top: number): string {
    const { hit, hits, lines, page, picker } = this;
    const { words, strings } = picker.theme;
    const { transcript, list } = strings;
    const count = hits.length === 0 ? transcript.noHits : words.count(transcript.hits, hits.length);
    const found = hit === undefined ? count : words.fill(transcript.hit, { at: hit + 1, total: hits.length });
    const percent = Math.floor(100 * Math.min(1, (top + page) / Math.max(1, lines.length)));
    const parts = picker.reader.busy
      ? [hits.length > 0 && found, list.loading]
      : [this.sought && found, words.percent(percent / 100)];
    return parts.filter(Boolean).join(picker.theme.glyphs.separator);
  }

  private load(): void {
    const { session, sought, place } = this;
    const lines: TranscriptLine[] = [];
    const hits: number[] = [];
    this.picker.reader.start({ session, width: this.width - MARGINS, sought, place }, (part) => {
      const from = lines.length;
      for (const line of part) {
        if (line.hit) hits.push(lines.length);
        lines.push(line);
      }
      if (from === 0) [this.lines, this.hits, this.hit] = [lines, hits, undefined];
      this.approachGoal(part, from);
    });
  }

  private approachGoal(part: TranscriptLine[], from: number): void {
    const { goal } = this;
    if (goal === "end") this.scroll(Number.POSITIVE_INFINITY);
    else if (goal === "hit") {
      this.top = 0;
      this.goToHit(1);
    } else if (goal === "place") {
      const at = part.findIndex((line) => line.isPlace);
      if (at >= 0) this.showHit(this.hits.indexOf(from + at));
    } else if (goal !== undefined) {
      const at = part.findIndex((line) => line.source >= goal);
      if (at >= 0) [this.top, this.goal] = [from + at, undefined];
    }
  }
}
