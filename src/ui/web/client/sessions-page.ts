import { icon } from "../view/icons";
import { h } from "../view/tree";
import { changeQuery, currentQuery, currentSession, listLink, navigate, sessionLink } from "./address";
import { ask, LatestWork, whileWaiting } from "./api";
import { box, fill, notice, render } from "./dom";
import { FilterBar } from "./filter-bar";
import { keysView } from "./keys";
import type { Page } from "./page";
import { type Shortcut, setWindowTitle, strings } from "./page";
import { SessionList } from "./session-list";
import { SessionView } from "./session-view";

function searchField(list: SessionList): HTMLInputElement {
  const label = strings.filters.search;
  const input = render<HTMLInputElement>(h("input", { type: "search", placeholder: label, "aria-label": label }));
  const search = (): void => changeQuery({ q: input.value || undefined }, { replace: true });
  // An input method's unfinished text is not a query.
  input.addEventListener("input", (event) => (event as InputEvent).isComposing || search());
  input.addEventListener("compositionend", search);
  input.addEventListener("keydown", async (event) => {
    if (event.isComposing || !["ArrowDown", "Enter"].includes(event.key)) return;
    event.preventDefault();
    await list.loaded;
    const first = list.focusFirst();
    if (event.key === "Enter") first?.click();
  });
  return input;
}

/** Gives the list and, beside it or in its place, the session that is open. */
export function sessionsPage(): Page {
  const list = new SessionList();
  const filters = new FilterBar({ searches: true });
  const search = searchField(list);
  const pane = box("section.pane");
  const searchBox = box("label.search", render(icon("search")), search, render(h("kbd", {}, "/")));
  const element = box("div.sessions", box("section.finder", searchBox, filters.element, list.element), pane);
  let view: SessionView | undefined;
  let shownLink: string | undefined;

  const backLink = (): string => listLink(currentQuery());
  const opening = new LatestWork((message) => {
    const { failedToOpen, back } = strings.transcript;
    fill(pane, notice(failedToOpen, h("p", {}, message), h("a", { href: backLink() }, back)));
  });

  function close(): void {
    const row = list.currentRow();
    navigate(backLink());
    row?.focus();
  }

  function focusSearch(): void {
    // A narrow window shows the list only when no session is open.
    if (!search.checkVisibility()) close();
    search.focus();
    search.select();
  }

  const { keys } = strings;
  const shortcuts: Shortcut[] = [
    { keys: ["/"], help: keys.search, run: focusSearch },
    { keys: ["j", "k"], help: keys.move, run: (which) => list.move(which ? -1 : 1) },
    { keys: ["Enter"], help: keys.open },
    { keys: ["Escape"], help: keys.back, run: close },
    { keys: ["[", "]"], help: keys.turn, run: (which) => view?.stepTurn(which ? 1 : -1) },
    { keys: ["g", "G"], help: keys.ends, run: (which) => view?.goToEnd(which ? "last" : "first") },
    { keys: ["f"], help: keys.find, run: () => view?.finder.focus() },
    { keys: ["n", "N"], help: keys.hit, run: (which) => view?.finder.step(which ? -1 : 1) },
    { keys: ["e"], help: keys.unfold, run: () => view?.transcript.toggleFolds() },
    { keys: ["c"], help: keys.copy, run: () => pane.querySelector<HTMLElement>(".copy")?.click() },
  ];
  list.element.addEventListener("keydown", (event) => {
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    list.move(event.key === "ArrowUp" ? -1 : 1);
  });

  function showSession(): void {
    const address = currentSession();
    const link = address ? sessionLink(address, {}) : "";
    element.toggleAttribute("data-reading", address !== undefined);
    if (link === shownLink) {
      if (document.activeElement !== search) view?.followAddress();
      return;
    }
    shownLink = link;
    view = undefined;
    opening.cancel();
    if (!address) {
      setWindowTitle(strings.pages.sessions);
      fill(pane, notice(strings.list.choose, h("p", {}, strings.list.chooseHint), keysView(shortcuts.slice(0, 3))));
      return;
    }
    opening.run(async (signal) => {
      const detail = await whileWaiting(ask("session", address, signal), (status) => fill(pane, notice(status)));
      view = new SessionView(address, detail, close);
      pane.replaceChildren(view.element);
      setWindowTitle(detail.facts.title);
      view.followAddress();
      if (document.activeElement !== search) view.transcript.element.focus({ preventScroll: true });
    });
  }

  function update(): void {
    const { q = "" } = currentQuery();
    if (search.value !== q) search.value = q;
    const first = shownLink === undefined;
    filters.update();
    list.update();
    showSession();
    if (first) list.loaded.then(() => filters.loadChoices());
  }

  return { element, shortcuts, update };
}
