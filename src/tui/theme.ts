import { drawsUnicode, type Palette, palette } from "../display/colors";
import type { Host } from "../platform/host";

const UNICODE = { rule: "─", open: "●", recent: "○", here: "▸", separator: " · " };
const ASCII: typeof UNICODE = { rule: "-", open: "*", recent: "o", here: ">", separator: " | " };

export interface Theme {
  colors: Palette;
  glyphs: typeof UNICODE;
  rule(width: number): string;
}

export async function loadTheme(host: Host): Promise<Theme> {
  const colors = await palette(host);
  const glyphs = drawsUnicode(host) ? UNICODE : ASCII;
  return { colors, glyphs, rule: (width) => colors.dim(glyphs.rule.repeat(width)) };
}
