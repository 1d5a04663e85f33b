import type { Address, Matches, Spot } from "../protocol";
import { icon } from "../view/icons";
import { h } from "../view/tree";
import { ask, LatestWork } from "./api";
import { box, fill, iconButton, isInView, render } from "./dom";
import { strings, words } from "./page";
import { numberOf, type Transcript } from "./transcript";

const TYPING_PAUSE_MS = 120;
/** An entry has no more matches than this marked, beside the current one. */
const MAX_MARKED_IN_ENTRY = 500;
const text = strings.transcript;

/** A hit is the match in an entry that follows `skipped` others. */
type Hit = NonNullable<Matches["spot"]>;

/** Finds where a pattern matches in what was written, even across the elements that colour its code. */
function* rangesIn(entry: Element, pattern: string): Generator<Range> {
  for (const written of entry.querySelectorAll("[data-written]")) {
    const walker = document.createTreeWalker(written, NodeFilter.SHOW_TEXT);
    let [node, start] = [walker.nextNode() as Text, 0];
    const point = (offset: number, isEnd: boolean): [Node, number] => {
      while (offset - Number(isEnd) >= start + node.length)
        [start, node] = [start + node.length, walker.nextNode() as Text];
      return [node, offset - start];
    };
    for (const match of written.textContent.matchAll(new RegExp(pattern, "gi"))) {
      const range = new Range();
      range.setStart(...point(match.index, false));
      range.setEnd(...point(match.index + match[0].length, true));
      yield range;
    }
  }
}

/**
 * A `SessionFinder` finds text in a session. The browser's own search cannot see the parts of a long transcript that
 * are not drawn.
 */
export class SessionFinder {
  private readonly input = render<HTMLInputElement>(
    h("input", { type: "search", placeholder: text.find, "aria-label": text.find }),
  );
  private readonly position = render(h("output"));
  readonly element = box(
    "div.search.find",
    render(icon("search")),
    this.input,
    this.position,
    iconButton("previous", text.previous, icon("up"), () => this.step(-1)),
    iconButton("next", text.next, icon("down"), () => this.step(1)),
  );
  private readonly finding: LatestWork;
  private sought: { q: string; spot?: Spot } = { q: "" };
  private pattern = "";
  /** These are the numbers of matches, by entry, in order. */
  private counts = new Map<number, number>();
  private current: Hit | undefined;

  constructor(
    private readonly address: Address,
    private readonly transcript: Transcript,
    /** Every scroll of the transcript is this work, so that only the last one asked for happens. */
    private readonly moving: LatestWork,
    onError: (message: string) => void,
  ) {
    this.finding = new LatestWork(onError);
    let timer: number | undefined;
    this.input.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(() => this.input.value === this.sought.q || this.find(this.input.value), TYPING_PAUSE_MS);
    });
    this.input.addEventListener("keydown", ({ key, shiftKey, isComposing }) => {
      if (key !== "Enter" || isComposing) return;
      if (this.input.value === this.sought.q) this.step(shiftKey ? -1 : 1);
      else this.find(this.input.value);
    });
  }

  focus(): void {
    this.input.focus();
    this.input.select();
  }

  close(): void {
    this.finding.cancel();
  }

  /** With `go`, it scrolls to the spot, or else to the first match from where the reader is. */
  find(q: string, { go = true, spot }: { go?: boolean; spot?: Spot } = {}): void {
    if (this.input.value !== q) this.input.value = q;
    this.sought = { q, spot };
    this.finding.run(async (signal) => {
      this.current = await this.count(signal);
      this.mark();
      if (go && this.current) this.show(this.current);
      else if (go) this.step(1);
    });
  }

  /** Counts again after the session has changed. */
  refresh(): Promise<void> {
    return this.finding.runAfter(async (signal) => {
      await this.count(signal);
      this.mark();
    });
  }

  /** Goes to the next or previous match. Once the reader has scrolled away from the current one, it goes on from there. */
  step(by: 1 | -1): void {
    const { current, total } = this;
    if (total === 0) return;
    const [range] = (CSS.highlights.get("current-match") ?? []) as Iterable<Range>;
    const isAtCurrent = current && (this.moving.isRunning || (range && isInView(range, this.transcript.element)));
    const index = isAtCurrent ? this.indexOf(current) + by : this.indexOf(this.firstAhead()) + Math.min(0, by);
    this.show(this.hitAt((index + total) % total));
  }

  highlight(): void {
    const [all, current] = [new Highlight(), new Highlight()];
    for (const entry of this.transcript.drawn().filter((one) => this.counts.has(numberOf(one)))) {
      for (const range of rangesIn(entry, this.pattern).take(MAX_MARKED_IN_ENTRY)) all.add(range);
      const range = this.currentIn(entry);
      if (range) current.add(range);
    }
    CSS.highlights.set("match", all).set("current-match", current);
  }

  private get total(): number {
    return this.indexOf({ at: Number.POSITIVE_INFINITY, skipped: 0 });
  }

  private indexOf(hit: Hit): number {
    return this.counts.entries().reduce((sum, [at, count]) => (at < hit.at ? sum + count : sum), hit.skipped);
  }

  private hitAt(index: number): Hit {
    const hit = { at: 0, skipped: index };
    for (const [at, count] of this.counts) {
      hit.at = at;
      if (hit.skipped < count) break;
      hit.skipped -= count;
    }
    return hit;
  }

  private currentIn(entry: HTMLElement): Range | undefined {
    if (numberOf(entry) !== this.current?.at) return undefined;
    return rangesIn(entry, this.pattern).drop(this.current.skipped).next().value;
  }

  /** Gives the place of the first match that is not above the view. */
  private firstAhead(): Hit {
    const view = this.transcript.element.getBoundingClientRect();
    const entry = this.transcript.drawn().find((one) => one.getBoundingClientRect().bottom > view.top);
    if (!entry) return { at: 0, skipped: 0 };
    const isAbove = (range: Range): boolean => {
      const { height, top } = range.getBoundingClientRect();
      return height > 0 && top < view.top;
    };
    return { at: numberOf(entry), skipped: rangesIn(entry, this.pattern).filter(isAbove).toArray().length };
  }

  /** Asks for the matches, and gives the one at the spot. */
  private async count(signal: AbortSignal): Promise<Hit | undefined> {
    const { q, spot } = this.sought;
    const query = { ...this.address, q, message: spot?.message, start: spot?.start };
    const matches = q.trim() ? await ask("matches", query, signal) : undefined;
    this.pattern = matches?.pattern ?? "";
    // The session may have grown since it was drawn. The rest is counted when that is drawn too.
    this.counts = new Map(matches?.entries.filter(([at]) => at < this.transcript.length));
    return matches?.spot;
  }

  private mark(): void {
    const { current, total } = this;
    if (current && current.skipped < (this.counts.get(current.at) ?? 0))
      fill(this.position, words.fill(text.position, { at: this.indexOf(current) + 1, total }));
    else fill(this.position, total > 0 ? words.number(total) : this.pattern && text.notFound);
    this.highlight();
  }

  private show(hit: Hit): void {
    this.current = hit;
    this.mark();
    this.moving.run(async (signal) => {
      const entry = await this.transcript.goTo(hit.at, { whole: true, signal });
      const range = entry && this.counts.has(hit.at) && this.currentIn(entry);
      if (range) this.centre(range);
    });
  }

  /** Long output scrolls by itself, inside the transcript. */
  private centre(range: Range): void {
    for (const scroller of [range.startContainer.parentElement?.closest("pre, table"), this.transcript.element]) {
      if (!scroller) continue;
      const [match, view] = [range.getBoundingClientRect(), scroller.getBoundingClientRect()];
      scroller.scrollTop += match.top - view.top - view.height / 3;
      if (match.right > view.right || match.left < view.left)
        scroller.scrollLeft += match.left - view.left - view.width / 3;
    }
  }
}
