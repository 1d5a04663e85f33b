import type { Strings } from "../../i18n/catalogues/en";
import { icon } from "../view/icons";
import { type Branch, h } from "../view/tree";
import { currentQuery, navigate, queryString } from "./address";
import { signIn } from "./api";
import { box, iconButton, notice, redraw, render } from "./dom";
import { listenForKeys, showKeys } from "./keys";
import { followStores } from "./live";
import type { Page } from "./page";
import { type Shortcut, setWindowTitle, strings, words } from "./page";
import { trackPlaces } from "./places";
import { railPage } from "./rail-page";
import { sessionsPage } from "./sessions-page";
import { statsPage } from "./stats-page";

interface Tab {
  /** The name is the key of the tab's label in the strings. */
  name: keyof Strings["page"]["pages"];
  path: string;
  create(): Page;
}

/** The tabs, their number keys and the routing come from this table. The first page takes any path that no other has. */
const pages: [Tab, ...Tab[]] = [
  { name: "sessions", path: "/", create: sessionsPage },
  { name: "stats", path: "/stats", create: statsPage },
  { name: "rail", path: "/worktrees", create: railPage },
];

const root = document.documentElement;
const tabs = box("nav.tabs");
const main = box("main");
let shown: { entry: Tab; page: Page } | undefined;

/** A choice is remembered only while it differs from the system's, so that switching back follows the system again. */
function toggleTheme(): void {
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  root.dataset.theme = root.dataset.theme === opposite ? "" : opposite;
  localStorage.setItem("theme", root.dataset.theme);
}

function pageLink({ path }: Tab): string {
  return path + queryString({ ...currentQuery(), counted: undefined, model: undefined });
}

function shortcuts(): Shortcut[] {
  const { keys } = strings;
  return [
    ...(shown?.page.shortcuts ?? []),
    {
      keys: pages.map((_, at) => `${at + 1}`),
      help: keys.page,
      run: (at) => navigate(pageLink(pages[at] as Tab)),
    },
    { keys: ["t"], help: keys.theme, run: toggleTheme },
    { keys: ["?"], help: keys.title, run: () => showKeys(shortcuts()) },
  ];
}

function route(): void {
  const entry = pages.find(({ path }) => path === location.pathname) ?? pages[0];
  const tab = (one: Tab): Branch =>
    h("a", { href: pageLink(one), "aria-current": one === entry && "page" }, strings.pages[one.name]);
  redraw(tabs, pages.map(tab));
  if (shown?.entry !== entry) {
    shown?.page.close?.();
    shown = { entry, page: entry.create() };
    main.replaceChildren(shown.page.element);
    setWindowTitle(strings.pages[entry.name]);
    shown.page.focus?.();
  }
  shown.page.update();
}

function followLink(event: MouseEvent): void {
  const link = event.target instanceof Element && event.target.closest("a");
  if (
    !link ||
    event.defaultPrevented ||
    link.target ||
    event.ctrlKey ||
    event.metaKey ||
    event.shiftKey ||
    event.altKey
  )
    return;
  event.preventDefault();
  navigate(link.href);
}

root.lang = words.locale;
root.dataset.theme = localStorage.getItem("theme") ?? "";
// A new run's link, pasted into an open tab, changes only the fragment.
addEventListener("hashchange", ({ newURL }) => newURL.includes("#token=") && location.reload());
await signIn(({ isLocked, message }) =>
  redraw(document.body, isLocked ? notice(strings.app.locked, h("p", {}, message)) : notice(message)),
);
const bar = box(
  "header.bar",
  render(h("a.brand", { href: "/" }, icon("logo"), h("span", {}, "crossweave"))),
  tabs,
  iconButton("help", strings.keys.title, icon("keyboard"), () => showKeys(shortcuts())),
  iconButton("theme", strings.app.theme, icon("theme"), toggleTheme),
);
document.body.replaceChildren(bar, main);
trackPlaces(() => shown?.page.places?.() ?? {});
addEventListener("popstate", route);
addEventListener("click", followLink);
listenForKeys(shortcuts, () => shown?.page.focus?.());
route();
followStores(async () => shown?.page.refresh?.());
