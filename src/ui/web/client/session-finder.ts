import type { Address, Matches, Spot } from "../protocol";
import { icon } from "../view/icons";
import { h } from "../view/tree";
import { ask, LatestWork } from "./api";
import { box, fill, iconButton, render } from "./dom";
import { strings, words } from "./page";
import type { Transcript } from "./transcript";

const TYPING_PAUSE_MS = 120;
const MAX_RANGES_IN_ENTRY = 200;
const text = strings.transcript;

/** Finds where a pattern matches in an entry's content, even across the elements that colour its code. */
function rangesIn(entry: Element, pattern: RegExp): Range[] {
  const walker = document.createTreeWalker(entry, NodeFilter.SHOW_TEXT);
  const pieces: { node: Node; start: number }[] = [];
  let content = "";
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node.parentElement?.closest(".speaker")) continue;
    pieces.push({ node, start: content.length });
    content += node.textContent;
  }
  const point = (offset: number): [Node, number] => {
    const { node = entry, start = 0 } = pieces.findLast((piece) => piece.start <= offset) ?? {};
    return [node, offset - start];
  };
  return Array.from(content.matchAll(pattern).take(MAX_RANGES_IN_ENTRY), (match) => {
    const range = new Range();
    range.setStart(...point(match.index));
    range.setEnd(...point(match.index + match[0].length));
    return range;
  });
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
  private readonly moving: LatestWork;
  private matches: Matches | undefined;
  private current = -1;

  constructor(
    private readonly address: Address,
    private readonly transcript: Transcript,
    onError: (message: string) => void,
  ) {
    [this.finding, this.moving] = [new LatestWork(onError), new LatestWork(onError)];
    let timer: number | undefined;
    this.input.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(() => this.find(this.input.value), TYPING_PAUSE_MS);
    });
    this.input.addEventListener("keydown", ({ key, shiftKey, isComposing }) => {
      if (key === "Enter" && !isComposing) this.step(shiftKey ? -1 : 1);
    });
  }

  focus(): void {
    this.input.focus();
    this.input.select();
  }

  find(q: string, { go = true, spot }: { go?: boolean; spot?: Spot } = {}): void {
    if (this.input.value !== q) this.input.value = q;
    this.finding.run(async (signal) => {
      this.matches = q.trim()
        ? await ask("matches", { ...this.address, q, message: spot?.message, start: spot?.start }, signal)
        : undefined;
      this.current = -1;
      const count = this.matches?.entries.length;
      fill(this.position, count === 0 ? text.notFound : count ? words.number(count) : "");
      this.highlight();
      const found = this.matches?.spot;
      if (found) this.show(found.at, found.skipped);
      else if (go) this.step(1);
    });
  }

  step(by: number): void {
    const entries = this.matches?.entries ?? [];
    const next = entries[(Math.max(this.current, by < 0 ? 0 : -1) + by + entries.length) % entries.length];
    if (next !== undefined) this.show(next);
  }

  /** Goes to an entry, and to the match in it that follows `skipped` others. */
  private show(at: number, skipped = 0): void {
    const { entries, pattern } = this.matches as Matches;
    this.current = entries.indexOf(at);
    if (this.current >= 0)
      fill(this.position, words.fill(text.position, { at: this.current + 1, total: entries.length }));
    this.moving.run(async (signal) => {
      const entry = await this.transcript.goTo(at, { whole: true, signal });
      this.highlight();
      const ranges = entry ? rangesIn(entry, new RegExp(pattern, "gi")) : [];
      const range = ranges[skipped] ?? ranges.at(-1);
      if (range) this.centre(range);
    });
  }

  highlight(): void {
    const { pattern = "", entries = [] } = this.matches ?? {};
    const [all, current] = [new Highlight(), new Highlight()];
    for (const entry of pattern ? this.transcript.drawn() : []) {
      const at = Number(entry.dataset.at);
      if (!entries.includes(at)) continue;
      for (const range of rangesIn(entry, new RegExp(pattern, "gi")))
        (at === entries[this.current] ? current : all).add(range);
    }
    CSS.highlights.set("match", all).set("current-match", current);
  }

  /** Long output scrolls by itself, inside the transcript. */
  private centre(range: Range): void {
    for (const scroller of [range.startContainer.parentElement?.closest("pre"), this.transcript.element]) {
      if (!scroller) continue;
      const [match, view] = [range.getBoundingClientRect(), scroller.getBoundingClientRect()];
      scroller.scrollTop += match.top - view.top - view.height / 3;
      if (match.right > view.right) scroller.scrollLeft += match.left - view.left - view.width / 3;
    }
  }
}
