import type { Palette } from "./colors";

export const STATE_MARKS = { working: "◐", finished: "✓", asking: "●", idle: " " };

const HUES: Record<string, "cyan" | "green" | "yellow" | "red"> = {
  working: "cyan",
  running: "cyan",
  finished: "green",
  passed: "green",
  ready: "green",
  asking: "yellow",
  stale: "yellow",
  blocked: "yellow",
  failed: "red",
  conflict: "red",
  missing: "red",
  unknown: "red",
};

/** A state, verdict or landing state in its colour, or some text in that word's colour. */
export function paint(colors: Palette, word: string, text: string = word): string {
  return colors[HUES[word] ?? "dim"](text);
}
