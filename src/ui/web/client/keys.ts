import { type Branch, h } from "../view/tree";
import { fill, render } from "./dom";
import { type Shortcut, strings } from "./page";

export function listenForKeys(shortcuts: () => Shortcut[]): void {
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    // Some layouts type a bracket with AltGr or Option.
    const command = event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && /^\w/.test(key));
    if (command || event.isComposing || event.defaultPrevented || document.querySelector("dialog[open]")) return;
    if (target instanceof HTMLElement && target.matches("input, select")) {
      if (key !== "Escape") return;
      event.preventDefault();
      return target.blur();
    }
    const shortcut = shortcuts().find(({ keys }) => keys.includes(key));
    if (!shortcut?.run) return;
    event.preventDefault();
    shortcut.run(shortcut.keys.indexOf(key));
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
