import { type Branch, h } from "../view/tree";
import { fill, render } from "./dom";
import { type Shortcut, strings } from "./page";

/** The user's last act was to press Tab. */
let isTabbing = false;

export function listenForKeys(shortcuts: () => Shortcut[], onLeavingField: () => void): void {
  const noteTab = (event: Event): void => {
    isTabbing = (event as KeyboardEvent).key === "Tab";
  };
  for (const type of ["keydown", "pointerdown"]) addEventListener(type, noteTab, { capture: true });
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    // Some layouts type a bracket with AltGr or Option.
    const command = event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && /^\w/.test(key));
    if (command || event.isComposing || event.defaultPrevented || document.querySelector("dialog[open]")) return;
    if (target instanceof HTMLElement && target.matches("input, select")) {
      if (key !== "Escape") return;
      event.preventDefault();
      target.blur();
      return onLeavingField();
    }
    const shortcut = shortcuts().find(({ keys }) => keys.includes(key));
    if (!shortcut?.run) return;
    event.preventDefault();
    shortcut.run(shortcut.keys.indexOf(key));
  });
}

/** Makes a long run of links one stop for Tab, which enters it at the current one. The arrows move within it. */
export function asOneStop(group: HTMLElement): void {
  group.addEventListener("keydown", (event) => {
    const links = [...group.querySelectorAll("a")];
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    // The browser then goes on from the link at that end.
    if (event.key === "Tab") links.at(event.shiftKey ? 0 : -1)?.focus({ preventScroll: true });
    if (!by) return;
    event.preventDefault();
    links[links.indexOf(event.target as HTMLAnchorElement) + by]?.focus();
  });
  group.addEventListener("focusin", ({ relatedTarget }) => {
    if (isTabbing && !group.contains(relatedTarget as Node))
      group.querySelector<HTMLElement>("[aria-current]")?.focus();
  });
}

export function keysView(shortcuts: Shortcut[]): Branch {
  const rows = shortcuts.flatMap(({ keys, help }) => [
    h("dt", {}, ...keys.map((key) => h("kbd", {}, key === "Escape" ? "Esc" : key))),
    h("dd", {}, help),
  ]);
  return h("dl.keys", {}, rows);
}

export function showKeys(shortcuts: Shortcut[]): void {
  const dialog = render<HTMLDialogElement>(h("dialog", { "aria-label": strings.keys.title }));
  fill(
    dialog,
    h("h2", {}, strings.keys.title),
    keysView(shortcuts),
    h("button.plain", { type: "button" }, strings.app.close),
  );
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}
