import type { VaultMarks } from "../../features/knowledge/notes/marks";
import type { Host } from "../../platform/host";
import { drawsUnicode, type Palette } from "./colors";

export function vaultGlyphs(host: Host): { note: string; page: string } {
  return drawsUnicode(host) ? { note: "✎", page: "⌗" } : { note: "[note]", page: "[wiki]" };
}

/** What follows a session's title, with the space before it. */
export function vaultSuffix(host: Host, colors: Palette, { note, pages }: VaultMarks): string {
  const glyphs = vaultGlyphs(host);
  const noted = note === "stale" ? colors.yellow(`${glyphs.note}+`) : note && glyphs.note;
  return (noted ? ` ${noted}` : "") + (pages.length > 0 ? ` ${glyphs.page}` : "");
}
