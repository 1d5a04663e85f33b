import { Wording } from "../../i18n/wording";
import type { Places } from "./places";

export interface Page {
  element: HTMLElement;
  shortcuts: Shortcut[];
  /** Shows what the address now asks for. */
  update(): void;
  /** Shows the same again, after the stores have changed. */
  refresh?(): Promise<unknown>;
  /** Gives the focus to what the scroll keys should move. */
  focus?(): void;
  places?(): Places;
  /** Ends the page's requests, when another takes its place. */
  close?(): void;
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
