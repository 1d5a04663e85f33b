import type { Address } from "../protocol";
import { icon } from "../view/icons";
import { h } from "../view/tree";
import { changeQuery, currentQuery, currentSession, listLink, navigate, sessionLink } from "./address";
import { ask, LatestWork, whenSlow } from "./api";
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
  const search = (): void => changeQuery({ q: input.value || undefined }, { typed: true });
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
    closeView();
    fill(pane, notice(failedToOpen, h("p", {}, message), h("a", { href: backLink() }, back)));
  });

  function closeView(): void {
    view?.close();
    view = undefined;
  }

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
    { keys: ["Escape"], help: keys.back, run: () => view?.leaveContents() || close() },
    { keys: ["[", "]"], help: keys.turn, run: (which) => view?.stepTurn(which ? 1 : -1) },
    { keys: ["g", "G"], help: keys.ends, run: (which) => view?.goToEnd(which ? "last" : "first") },
    { keys: ["o"], help: strings.transcript.showContents, run: () => view?.enterContents() },
    { keys: ["f"], help: keys.find, run: () => view?.finder.focus() },
    { keys: ["n", "N"], help: keys.hit, run: (which) => view?.finder.step(which ? -1 : 1) },
    { keys: ["e"], help: keys.unfold, run: () => view?.transcript.toggleFolds() },
    { keys: ["c"], help: keys.copy, run: () => pane.querySelector<HTMLElement>(".copy")?.click() },
  ];

  async function loadSession(address: Address, signal: AbortSignal): Promise<void> {
    const detail = await ask("session", address, signal);
    setWindowTitle(detail.facts.title);
    if (view) return view.update(detail);
    view = new SessionView(address, detail, close);
    pane.replaceChildren(view.element);
    view.followAddress();
  }

  function showSession(): void {
    const address = currentSession();
    const link = address ? sessionLink(address, {}) : "";
    element.toggleAttribute("data-reading", address !== undefined);
    if (link === shownLink) {
      if (document.activeElement !== search) view?.followAddress();
      return;
    }
    shownLink = link;
    closeView();
    opening.cancel();
    if (address) {
      const onSlow = (): void => fill(pane, notice(strings.app.loading));
      opening.run((signal) => whenSlow(loadSession(address, signal), onSlow));
      return;
    }
    setWindowTitle(strings.pages.sessions);
    fill(pane, notice(strings.list.choose, h("p", {}, strings.list.chooseHint), keysView(shortcuts.slice(0, 3))));
  }

  return {
    element,
    shortcuts,
    update() {
      const { q = "" } = currentQuery();
      if (search.value !== q) search.value = q;
      const isFirst = shownLink === undefined;
      filters.update();
      showSession();
      list.update();
      if (isFirst) list.loaded.then(() => filters.loadChoices());
    },
    async refresh() {
      const address = currentSession();
      await Promise.all([address && opening.runAfter((signal) => loadSession(address, signal)), list.refresh()]);
      await filters.loadChoices();
    },
    focus: () => view?.transcript.focus(),
    places: () => ({ list: list.place, transcript: view?.transcript.place }),
    close() {
      list.close();
      opening.cancel();
      closeView();
    },
  };
}
