import type { Shortcut } from "./keys";

export interface Page {
  element: HTMLElement;
  shortcuts: Shortcut[];
  /** Shows what the address now asks for. */
  update(): void;
}
