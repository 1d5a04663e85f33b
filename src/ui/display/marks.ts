import type { VaultMarks } from "../../features/knowledge/notes/marks";
import type { Host } from "../../platform/host";
import type { Palette } from "./colors";
import { drawsUnicode } from "./colors";

export function vaultGlyphs(host: Host): { note: string; page: string } {
  return drawsUnicode(host) ? { note: "✎", page: "⌗" } : { note: "[note]", page: "[wiki]" };
}

/** Gives what follows a session's title, with the space before it. */
export function vaultSuffix(host: Host, colors: Palette, { note, pages }: VaultMarks): string {
  const glyphs = vaultGlyphs(host);
  const noted = note === "stale" ? colors.yellow(`${glyphs.note}+`) : note && glyphs.note;
  return (noted ? ` ${noted}` : "") + (pages.length > 0 ? ` ${glyphs.page}` : "");
}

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

/** Gives a state, verdict or landing state in its colour, or some text in that word's colour. */
export function paint(colors: Palette, word: string, text: string = word): string {
  return colors[HUES[word] ?? "dim"](text);
}
