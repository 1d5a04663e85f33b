import { type Address, CHUNK_ENTRIES, type SessionDetail, type TranscriptEntry } from "../protocol";
import { entryView } from "../view/transcript";
import { h } from "../view/tree";
import { ask } from "./api";
import { box, render } from "./dom";
import { words } from "./page";

const ESTIMATED_ENTRY_PX = 80;
/** `READING_LINE_PX` is where the reader's eye is taken to be, from the top of the view. */
const READING_LINE_PX = 40;

interface Chunk {
  index: number;
  element: HTMLElement;
  /** Holds the entries once they are loaded, in or out of the document, so that they stay as they were unfolded. */
  content?: Promise<HTMLElement>;
  near: boolean;
}

/**
 * A `Transcript` is a scrolling transcript in which only the chunks near the view are in the document; the rest are
 * empty space.
 */
export class Transcript {
  readonly element = render(h("div.scroller", { tabindex: 0 }));
  private readonly chunks: Chunk[];
  private unfolded = false;
  /** This is called when entries have been put into the document. */
  onDraw: () => void = () => {};

  constructor(
    private readonly address: Address,
    private readonly detail: SessionDetail,
    private readonly onError: (message: string) => void,
  ) {
    this.chunks = Array.from({ length: Math.ceil(detail.entries / CHUNK_ENTRIES) }, (_, index) => {
      const height = Math.min(CHUNK_ENTRIES, detail.entries - index * CHUNK_ENTRIES) * ESTIMATED_ENTRY_PX;
      return { index, element: render(h("div", { style: `height: ${height}px` })), near: false };
    });
    this.element.append(box("div.entries", ...this.chunks.map(({ element }) => element)));

    const byElement = new Map<Element, Chunk>(this.chunks.map((chunk) => [chunk.element, chunk]));
    const observer = new IntersectionObserver(
      (changes) => {
        for (const { target, isIntersecting } of changes) this.setNear(byElement.get(target) as Chunk, isIntersecting);
      },
      { root: this.element, rootMargin: "2000px" },
    );
    for (const { element } of this.chunks) observer.observe(element);
    this.element.addEventListener("click", ({ target }) => {
      const entry = (target as Element).closest(".show-all")?.closest<HTMLElement>(".entry");
      if (entry) this.unclip(entry).catch((error: Error) => onError(error.message));
    });
  }

  drawn(): HTMLElement[] {
    return [...this.element.querySelectorAll<HTMLElement>(".entry")];
  }

  entryInView(): HTMLElement | undefined {
    const line = this.element.getBoundingClientRect().top + READING_LINE_PX;
    return this.drawn().find((entry) => entry.getBoundingClientRect().bottom > line);
  }

  /** Scrolls to an entry. `whole` unfolds it, and fetches any part that was clipped. */
  async goTo(
    at: number,
    { whole = false, signal }: { whole?: boolean; signal: AbortSignal },
  ): Promise<HTMLElement | undefined> {
    const chunk = this.chunks[Math.floor(at / CHUNK_ENTRIES)];
    if (!chunk) return undefined;
    const content = await this.load(chunk);
    let entry = content.children[at % CHUNK_ENTRIES] as HTMLElement | undefined;
    if (whole && entry?.querySelector(".show-all")) entry = await this.unclip(entry);
    signal.throwIfAborted();
    if (whole) entry?.querySelector("details")?.setAttribute("open", "");
    this.draw(chunk, content);
    entry?.scrollIntoView();
    return entry;
  }

  toggleFolds(): void {
    this.unfolded = !this.unfolded;
    this.holdingStill(this.entryInView(), () => {
      for (const fold of this.element.querySelectorAll("details")) fold.open = this.unfolded;
    });
  }

  private make(entry: TranscriptEntry): HTMLElement {
    return render(entryView(words, this.detail.facts.tool, entry));
  }

  private async unclip(entry: HTMLElement): Promise<HTMLElement> {
    const whole = this.make(await ask("entry", { ...this.address, at: Number(entry.dataset.at) }));
    whole.querySelector("details")?.setAttribute("open", "");
    entry.replaceWith(whole);
    this.onDraw();
    return whole;
  }

  private load(chunk: Chunk): Promise<HTMLElement> {
    chunk.content ??= ask("chunk", { ...this.address, chunk: chunk.index }).then(
      (entries) => box("div.chunk", ...entries.map((entry) => this.make(entry))),
      (error: Error) => {
        chunk.content = undefined;
        throw error;
      },
    );
    return chunk.content;
  }

  private setNear(chunk: Chunk, near: boolean): void {
    const { element } = chunk;
    chunk.near = near;
    if (near) {
      this.load(chunk).then(
        (content) => chunk.near && this.draw(chunk, content),
        (error: Error) => this.onError(error.message),
      );
    } else if (element.firstChild) {
      element.style.height = `${element.getBoundingClientRect().height}px`;
      element.replaceChildren();
    }
  }

  private draw({ element }: Chunk, content: HTMLElement): void {
    if (element.firstChild) return;
    if (this.unfolded) for (const fold of content.querySelectorAll("details")) fold.open = true;
    const view = this.element.getBoundingClientRect();
    const anchor = [...this.element.querySelectorAll(".chunk")].find((chunk) => {
      const { top, bottom } = chunk.getBoundingClientRect();
      return bottom > view.top && top < view.bottom;
    });
    const atEnd = this.element.scrollTop > 0 && this.element.scrollTop + view.height >= this.element.scrollHeight - 1;
    this.holdingStill(anchor, () => {
      element.style.height = "";
      element.append(content);
    });
    if (atEnd && !anchor) this.element.scrollTop = this.element.scrollHeight;
    this.onDraw();
  }

  /** Keeps what is being read in place while heights above it change, because Safari lacks scroll anchoring. */
  private holdingStill(anchor: Element | undefined, change: () => void): void {
    const top = (): number => anchor?.getBoundingClientRect().top ?? 0;
    const before = top();
    change();
    const moved = top() - before;
    if (moved !== 0) this.element.scrollTop += moved;
  }
}
