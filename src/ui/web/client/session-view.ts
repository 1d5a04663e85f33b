import type { Address, Relative, SessionDetail } from "../protocol";
import { icon } from "../view/icons";
import { contentsSection, contentsSections, factsView } from "../view/transcript";
import { type Child, h } from "../view/tree";
import { currentQuery, currentSpot, navigate, sessionLink } from "./address";
import { LatestWork } from "./api";
import { commandBar } from "./command-bar";
import { box, fill, iconButton, redraw, render } from "./dom";
import { asOneStop } from "./keys";
import { strings, words } from "./page";
import { savedPlaces } from "./places";
import { SessionFinder } from "./session-finder";
import { Transcript } from "./transcript";

const SCROLL_KEYS = ["ArrowUp", "ArrowDown", "PageUp", "PageDown"];

/** Says that a subagent's run or another branch is on show, and links to the session's own conversation. */
function partNotice({ run, branch, ...session }: Address, { parentTitle }: SessionDetail): HTMLElement | undefined {
  if (!run && !branch) return undefined;
  const { place } = words.strings.transcript;
  const notes = [run && words.fill(place.run, { title: parentTitle ?? "" }), branch && place.branch].filter(Boolean);
  return render(h("p.status.part", {}, `${notes.join(" ")} `, h("a", { href: sessionLink(session) }, place.session)));
}

function relativesSections(relatives: Relative[]): Child[] {
  const titles = { ...strings.transcript, branches: words.strings.transcript.place.branches };
  return Array.from(
    Map.groupBy(relatives, ({ kind }) => kind),
    ([kind, own]) => {
      const links = own.map(({ address, title, isShown }) =>
        h("a", { href: sessionLink(address), title, "aria-current": isShown && "page" }, h("span", {}, title)),
      );
      return contentsSection(kind, titles[kind], links);
    },
  );
}

/** A `SessionView` is one session: its facts and commands, the transcript, and the outline beside it. */
export class SessionView {
  readonly element: HTMLElement;
  readonly transcript: Transcript;
  readonly finder: SessionFinder;
  private readonly facts = box("div.about");
  private readonly contents = box("aside.contents");
  private readonly status = render(h("p.status", { role: "alert" }));
  private readonly closing = new AbortController();
  private readonly moving: LatestWork;
  private commands: HTMLElement;
  private turn = 0;
  /** `jumpedTo` is where the last jump left the transcript. The last turns may be too short to reach the top of the view. */
  private jumpedTo: number | undefined;
  private followedQuery: string | undefined;

  constructor(
    address: Address,
    private detail: SessionDetail,
    goBack: () => void,
  ) {
    const onError = (message: string): void => fill(this.status, message);
    this.moving = new LatestWork(onError);
    this.transcript = new Transcript(address, detail, this.closing.signal, onError);
    this.finder = new SessionFinder(address, this.transcript, this.moving, onError);
    this.commands = commandBar(detail.commands);
    const toolbar = box("div.toolbar", this.commands, this.finder.element, partNotice(address, detail), this.status);
    this.element = box(
      "div.session",
      box(
        "div.heading",
        iconButton("back", strings.transcript.back, icon("left"), goBack),
        this.facts,
        iconButton("show-contents", strings.transcript.showContents, icon("list"), () =>
          this.element.toggleAttribute("data-contents"),
        ),
      ),
      toolbar,
      this.contents,
      this.transcript.element,
    );
    this.drawDetail();
    asOneStop(this.contents);
    this.transcript.onDraw = () => {
      this.finder.highlight();
      this.trackTurn();
    };
    this.transcript.element.addEventListener("scroll", () => this.trackTurn(), { passive: true });
    toolbar.addEventListener("keydown", ({ key, target, isComposing }) => {
      if (SCROLL_KEYS.includes(key) && !isComposing && !(target instanceof HTMLSelectElement)) this.transcript.focus();
    });
  }

  close(): void {
    this.closing.abort();
    this.finder.close();
    this.moving.cancel();
  }

  async update(detail: SessionDetail): Promise<void> {
    const before = this.detail;
    const differs = (part: keyof SessionDetail): boolean =>
      JSON.stringify(before[part]) !== JSON.stringify(detail[part]);
    this.detail = detail;
    if (differs("facts") || differs("contents") || differs("relatives")) this.drawDetail();
    if (differs("commands")) {
      const commands = commandBar(detail.commands);
      this.commands.replaceWith(commands);
      this.commands = commands;
    }
    const failure = this.status.textContent;
    fill(this.status);
    if (!differs("chunks") && !failure) return;
    await this.transcript.update(detail);
    await this.finder.refresh();
  }

  /**
   * Goes to where the reader was at this point of the history, or to the hit, turn or entry in the address, or to the
   * first match of its search. With none of those, a session that is running opens at its end.
   */
  followAddress(): void {
    const [, kind, number] = location.hash.match(/^#(turn|entry)-(\d+)$/) ?? [];
    const { q = "" } = currentQuery();
    const [spot, place] = [currentSpot(), savedPlaces().transcript];
    const isOpening = this.followedQuery === undefined;
    if (spot) this.finder.find(spot.find, { spot, go: !place });
    else if (q !== this.followedQuery) this.finder.find(q, { go: !kind && !place });
    this.followedQuery = q;
    this.element.removeAttribute("data-contents");
    const at = kind === "turn" ? this.detail.contents.turns[Number(number) - 1]?.at : Number(number);
    if (place) this.moving.run((signal) => this.transcript.restore(place, signal));
    else if (kind && at !== undefined)
      this.jump((signal) => this.transcript.goTo(at, { whole: kind === "entry", signal }));
    else if (isOpening && !spot && !q && this.detail.facts.marks.includes("open")) this.goToEnd("last");
    if (isOpening || kind || spot) this.transcript.focusUnlessTyping();
  }

  stepTurn(by: number): void {
    const turn = this.turn + by;
    if (!this.detail.contents.turns[turn - 1]) return;
    this.setTurn(turn);
    navigate(`#turn-${turn}`, { replace: true });
  }

  goToEnd(end: "first" | "last"): void {
    this.jump((signal) => (end === "first" ? this.transcript.goTo(0, { signal }) : this.transcript.goToEnd(signal)));
    this.transcript.focusUnlessTyping();
  }

  enterContents(): void {
    if (!this.contents.checkVisibility()) this.element.setAttribute("data-contents", "");
    (this.turnLink(this.turn) ?? this.contents.querySelector("a"))?.focus();
  }

  /** Goes back from the side panel to the transcript, and tells whether the reader was there. */
  leaveContents(): boolean {
    if (!this.element.hasAttribute("data-contents") && !this.contents.contains(document.activeElement)) return false;
    this.element.removeAttribute("data-contents");
    this.transcript.focus();
    return true;
  }

  private drawDetail(): void {
    const { facts, contents, relatives } = this.detail;
    redraw(this.facts, factsView(words, facts));
    redraw(this.contents, ...contentsSections(words, contents), ...relativesSections(relatives));
  }

  private jump(scroll: (signal: AbortSignal) => Promise<HTMLElement | undefined>): void {
    this.moving.run(async (signal) => {
      const entry = await scroll(signal);
      this.jumpedTo = this.transcript.element.scrollTop;
      if (entry) this.setTurn(Number(entry.dataset.turn));
    });
  }

  private trackTurn(): void {
    if (this.transcript.element.scrollTop === this.jumpedTo) return;
    this.jumpedTo = undefined;
    const entry = this.transcript.entryInView();
    if (entry) this.setTurn(Number(entry.dataset.turn));
  }

  private turnLink(turn: number): HTMLElement | null {
    return this.contents.querySelector(`[href="#turn-${turn}"]`);
  }

  private setTurn(turn: number): void {
    if (turn === this.turn) return;
    this.turnLink(this.turn)?.removeAttribute("aria-current");
    const link = this.turnLink(turn);
    link?.setAttribute("aria-current", "true");
    link?.scrollIntoView({ block: "nearest" });
    this.turn = turn;
  }
}
