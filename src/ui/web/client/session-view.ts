import type { Address, SessionDetail } from "../protocol";
import { icon } from "../view/icons";
import { contentsView, factsView } from "../view/transcript";
import { h } from "../view/tree";
import { currentQuery, currentSpot, navigate, sessionLink } from "./address";
import { LatestWork } from "./api";
import { commandBar } from "./command-bar";
import { box, fill, iconButton, render } from "./dom";
import { strings, words } from "./page";
import { SessionFinder } from "./session-finder";
import { Transcript } from "./transcript";

/** Says that a subagent's run or another branch is on show, and links to the session's own conversation. */
function partNotice({ run, branch, ...session }: Address, { parentTitle }: SessionDetail): HTMLElement | undefined {
  if (!run && !branch) return undefined;
  const { place } = words.strings.transcript;
  const notes = [run && words.fill(place.run, { title: parentTitle ?? "" }), branch && place.branch].filter(Boolean);
  return render(h("p.status.part", {}, `${notes.join(" ")} `, h("a", { href: sessionLink(session) }, place.session)));
}

/** A `SessionView` is one session: its facts and commands, the transcript, and the outline beside it. */
export class SessionView {
  readonly element: HTMLElement;
  readonly transcript: Transcript;
  readonly finder: SessionFinder;
  private readonly contents: HTMLElement;
  private readonly turnLinks: NodeListOf<HTMLElement>;
  private readonly moving: LatestWork;
  private turn = 0;
  /** `jumpedTo` is where the last jump left the transcript. The last turns may be too short to reach the top of the view. */
  private jumpedTo: number | undefined;
  private followedQuery: string | undefined;

  constructor(
    address: Address,
    private readonly detail: SessionDetail,
    close: () => void,
  ) {
    const status = render(h("p.status", { role: "alert" }));
    const onError = (message: string): void => fill(status, message);
    this.moving = new LatestWork(onError);
    this.transcript = new Transcript(address, detail, onError);
    this.finder = new SessionFinder(address, this.transcript, onError);
    this.contents = render(contentsView(words, detail.contents));
    this.turnLinks = this.contents.querySelectorAll(".outline a");
    this.element = box(
      "div.session",
      box(
        "div.heading",
        iconButton("back", strings.transcript.back, icon("left"), close),
        render(factsView(words, detail.facts)),
        iconButton("show-contents", strings.transcript.showContents, icon("list"), () =>
          this.element.toggleAttribute("data-contents"),
        ),
      ),
      box("div.toolbar", commandBar(detail.commands), this.finder.element, partNotice(address, detail), status),
      this.transcript.element,
      this.contents,
    );
    this.transcript.onDraw = () => {
      this.finder.highlight();
      this.trackTurn();
    };
    this.transcript.element.addEventListener("scroll", () => this.trackTurn(), { passive: true });
  }

  /** Goes to the hit, turn or entry in the address, or else to the first match of its search. */
  followAddress(): void {
    const [, kind, number] = location.hash.match(/^#(turn|entry)-(\d+)$/) ?? [];
    const { q = "" } = currentQuery();
    const spot = currentSpot();
    if (spot) this.finder.find(spot.find, { spot });
    else if (q !== this.followedQuery) this.finder.find(q, { go: !kind });
    this.followedQuery = q;
    this.element.removeAttribute("data-contents");
    const at = kind === "turn" ? this.detail.contents.turns[Number(number) - 1]?.at : Number(number);
    if (kind && at !== undefined) this.jump(at, kind === "entry");
  }

  stepTurn(by: number): void {
    const turn = this.turn + by;
    if (!this.detail.contents.turns[turn - 1]) return;
    this.setTurn(turn);
    navigate(`#turn-${turn}`, { replace: true });
  }

  goToEnd(end: "first" | "last"): void {
    this.jump(end === "first" ? 0 : this.detail.entries - 1, false);
  }

  private jump(at: number, whole: boolean): void {
    this.moving.run(async (signal) => {
      const entry = await this.transcript.goTo(at, { whole, signal });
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

  private setTurn(turn: number): void {
    if (turn === this.turn) return;
    this.turnLinks[this.turn - 1]?.removeAttribute("aria-current");
    this.turnLinks[turn - 1]?.setAttribute("aria-current", "true");
    this.turnLinks[turn - 1]?.scrollIntoView({ block: "nearest" });
    this.turn = turn;
  }
}
