import { type Address, CHUNK_ENTRIES, type SessionDetail, type TranscriptEntry } from "../protocol";
import { entryView } from "../view/transcript";
import { h } from "../view/tree";
import { ask } from "./api";
import { box, holdingStill, isInView, redraw, render } from "./dom";
import { words } from "./page";
import type { TranscriptPlace } from "./places";

const ESTIMATED_ENTRY_PX = 80;
/** `READING_LINE_PX` is where the reader's eye is taken to be, from the top of the view. */
const READING_LINE_PX = 40;
/** A reader who is this close to the end is at it. */
const END_PX = 24;

interface Chunk {
  index: number;
  element: HTMLElement;
  /** Holds the entries once they are loaded, in or out of the document, so that they stay as they were unfolded. */
  content: HTMLElement;
  entries: TranscriptEntry[];
  /** The digest is that of the entries that were asked for. */
  loading?: { digest: string | undefined; done: Promise<void> };
  near: boolean;
}

export function numberOf(entry: HTMLElement): number {
  return Number(entry.dataset.at);
}

/**
 * A `Transcript` is a scrolling transcript in which only the chunks near the view are in the document; the rest are
 * empty space.
 */
export class Transcript {
  private readonly column = box("div.entries");
  readonly element = render(h("div.scroller", { tabindex: 0 }));
  private readonly chunks: Chunk[] = [];
  private readonly nearness = new IntersectionObserver(
    (changes) => {
      for (const { target, isIntersecting } of changes) {
        const chunk = this.chunks.find(({ element }) => element === target);
        if (chunk) this.setNear(chunk, isIntersecting);
      }
    },
    { root: this.element, rootMargin: "2000px" },
  );
  /** The user has asked for the whole of these entries. */
  private readonly unclipped = new Set<number>();
  private unfolded = false;
  /** This is called when entries have been put into the document, or changed there. */
  onDraw: () => void = () => {};

  constructor(
    private readonly address: Address,
    private detail: SessionDetail,
    private readonly closed: AbortSignal,
    private readonly onError: (message: string) => void,
  ) {
    this.element.append(this.column);
    this.fitChunks();
    this.element.addEventListener("click", ({ target }) => {
      const entry = (target as Element).closest(".show-all")?.closest<HTMLElement>(".entry");
      if (entry) this.unfold(numberOf(entry)).catch(this.report);
    });
    this.element.addEventListener("keydown", ({ key, shiftKey, target }) => {
      // The browser goes on from the focus, which scrolling has left behind.
      const isBehind = target === this.element ? !shiftKey : !isInView(target as Element, this.element);
      if (key !== "Tab" || !isBehind) return;
      const entry = this.entryInView();
      entry?.setAttribute("tabindex", "-1");
      entry?.focus({ preventScroll: true });
    });
  }

  get length(): number {
    return this.detail.entries;
  }

  focus(): void {
    this.element.focus({ preventScroll: true });
  }

  focusUnlessTyping(): void {
    if (!(document.activeElement instanceof HTMLInputElement)) this.focus();
  }

  drawn(): HTMLElement[] {
    return [...this.element.querySelectorAll<HTMLElement>(".entry")];
  }

  entryInView(): HTMLElement | undefined {
    const line = this.element.getBoundingClientRect().top + READING_LINE_PX;
    return this.drawn().find((entry) => entry.getBoundingClientRect().bottom > line);
  }

  /** Shows the session as it now stands. A reader who is at its end stays at its end, and any other is not moved. */
  async update(detail: SessionDetail): Promise<void> {
    const [wasAtEnd, top] = [this.isAtEnd, this.element.scrollTop];
    this.detail = detail;
    this.fitChunks();
    const last = this.chunks.at(-1);
    const wanted = this.chunks.filter((chunk) => chunk.near || (wasAtEnd && chunk === last));
    await Promise.all(wanted.map((chunk) => this.load(chunk)));
    if (wasAtEnd && this.element.scrollTop >= top) await this.goToEnd(this.closed);
  }

  /** Scrolls to an entry. `whole` unfolds it, and fetches any part that was clipped. */
  async goTo(
    at: number,
    { whole = false, signal }: { whole?: boolean; signal: AbortSignal },
  ): Promise<HTMLElement | undefined> {
    const chunk = this.chunkWith(at);
    if (!chunk) return undefined;
    await (whole ? this.unfold(at) : this.load(chunk));
    signal.throwIfAborted();
    this.draw(chunk);
    const entry = chunk.content.children[at % CHUNK_ENTRIES] as HTMLElement | undefined;
    if (entry) this.element.scrollTop += this.offsetOf(entry);
    return entry;
  }

  async goToEnd(signal: AbortSignal): Promise<HTMLElement | undefined> {
    const entry = await this.goTo(this.length - 1, { signal });
    this.element.scrollTop = this.element.scrollHeight;
    return entry;
  }

  get place(): TranscriptPlace | undefined {
    const inView = this.drawnInView();
    if (!inView[0]) return undefined;
    const isUnfolded = (entry: HTMLElement): boolean =>
      this.unclipped.has(numberOf(entry)) || entry.querySelector("details[open]") !== null;
    return {
      at: numberOf(inView[0]),
      offset: this.offsetOf(inView[0]),
      atEnd: this.isAtEnd && this.element.scrollTop > 0,
      unfolded: inView.filter(isUnfolded).map(numberOf),
    };
  }

  async restore({ at, offset, atEnd, unfolded }: TranscriptPlace, signal: AbortSignal): Promise<void> {
    await Promise.all(unfolded.map((one) => this.unfold(one)));
    const entry = await (atEnd ? this.goToEnd(signal) : this.goTo(at, { signal }));
    if (entry && !atEnd) this.element.scrollTop += this.offsetOf(entry) - offset;
  }

  toggleFolds(): void {
    this.unfolded = !this.unfolded;
    holdingStill(this.element, this.entryInView(), () => {
      for (const fold of this.element.querySelectorAll("details")) fold.open = this.unfolded;
    });
  }

  private get isAtEnd(): boolean {
    const { scrollTop, clientHeight, scrollHeight } = this.element;
    return scrollTop + clientHeight >= scrollHeight - END_PX;
  }

  private readonly report = (error: Error): void => {
    if (!this.closed.aborted) this.onError(error.message);
  };

  private drawnInView(): HTMLElement[] {
    return this.drawn().filter((entry) => isInView(entry, this.element));
  }

  private offsetOf(entry: Element): number {
    return entry.getBoundingClientRect().top - this.element.getBoundingClientRect().top;
  }

  private chunkWith(at: number): Chunk | undefined {
    return at < this.length ? this.chunks[Math.floor(at / CHUNK_ENTRIES)] : undefined;
  }

  /** A session grows, and a rewind shortens it. */
  private fitChunks(): void {
    const { chunks, entries } = this.detail;
    for (const { element } of this.chunks.splice(chunks.length)) element.remove();
    for (let index = this.chunks.length; index < chunks.length; index++) {
      const height = Math.min(CHUNK_ENTRIES, entries - index * CHUNK_ENTRIES) * ESTIMATED_ENTRY_PX;
      const element = this.column.appendChild(render(h("div", { style: `height: ${height}px` })));
      this.chunks.push({ index, element, content: box("div.chunk"), entries: [], near: false });
      this.nearness.observe(element);
    }
  }

  private inFull(entry: TranscriptEntry): Promise<TranscriptEntry> | TranscriptEntry {
    const { at, clipped } = entry;
    return clipped && this.unclipped.has(at) ? ask("entry", { ...this.address, at }, this.closed) : entry;
  }

  private async unfold(at: number): Promise<void> {
    const chunk = this.chunkWith(at);
    if (!chunk) return;
    await this.load(chunk);
    const index = at % CHUNK_ENTRIES;
    const entry = chunk.entries[index];
    if (entry?.clipped) {
      this.unclipped.add(at);
      const whole = await this.inFull(entry);
      this.setEntries(
        chunk,
        chunk.entries.map((one) => (one.at === at ? whole : one)),
      );
    }
    chunk.content.children[index]?.querySelector("details")?.setAttribute("open", "");
  }

  private load(chunk: Chunk): Promise<void> {
    const digest = this.detail.chunks[chunk.index];
    if (chunk.loading && chunk.loading.digest === digest) return chunk.loading.done;
    const fetchEntries = async (): Promise<void> => {
      const clipped = await ask("chunk", { ...this.address, chunk: chunk.index }, this.closed);
      const entries = await Promise.all(clipped.map((entry) => this.inFull(entry)));
      if (chunk.loading?.digest !== digest) return this.load(chunk);
      this.setEntries(chunk, entries);
    };
    const done = fetchEntries().catch((error: Error) => {
      chunk.loading = undefined;
      throw error;
    });
    chunk.loading = { digest, done };
    return done;
  }

  private setEntries(chunk: Chunk, entries: TranscriptEntry[]): void {
    chunk.entries = entries;
    const trees = entries.map((entry) => entryView(words, this.detail.facts.tool, entry));
    this.changing(() => redraw(chunk.content, trees));
    if (chunk.near) this.draw(chunk);
  }

  private setNear(chunk: Chunk, near: boolean): void {
    const { element } = chunk;
    chunk.near = near;
    if (near) this.load(chunk).then(() => chunk.near && this.draw(chunk), this.report);
    else if (element.firstChild) {
      element.style.height = `${element.getBoundingClientRect().height}px`;
      this.changing(() => element.replaceChildren());
    }
  }

  private draw({ element, content }: Chunk): void {
    if (element.firstChild) return;
    if (this.unfolded) for (const fold of content.querySelectorAll("details")) fold.open = true;
    this.changing(() => {
      element.style.height = "";
      element.append(content);
    });
  }

  /** Changes what is drawn, and keeps the reader's place and the keyboard's focus in the transcript. */
  private changing(change: () => void): void {
    const [anchor] = this.drawnInView();
    const isPastAll = !anchor && this.isAtEnd && this.element.scrollTop > 0;
    const hadFocus = this.element.contains(document.activeElement);
    holdingStill(this.element, anchor, change);
    if (isPastAll) this.element.scrollTop = this.element.scrollHeight;
    if (hadFocus && !this.element.contains(document.activeElement)) this.focus();
    this.onDraw();
  }
}
