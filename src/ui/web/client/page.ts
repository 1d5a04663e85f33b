import { Wording } from "../../i18n/wording";

export interface Page {
  element: HTMLElement;
  shortcuts: Shortcut[];
  /** Shows what the address now asks for. */
  update(): void;
}

export const words = new Wording(await (await fetch("/language.json")).json());
export const strings = words.strings.page;

export function setWindowTitle(page: string): void {
  document.title = `${page} · crossweave`;
}

export interface Shortcut {
  /** The keys are values of `KeyboardEvent.key`. `run` is told which of them was pressed. */
  keys: string[];
  help: string;
  /** A key that the browser handles has no `run`. */
  run?(which: number): void;
}
