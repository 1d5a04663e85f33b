import type { Host } from "../../platform/host";
import { drawsUnicode, type Palette, palette } from "../display/colors";
import { STATE_MARKS, vaultGlyphs } from "../display/marks";
import type { Strings } from "../i18n/catalogues/en";
import type { Wording } from "../i18n/wording";

const UNICODE = {
  rule: "─",
  edge: "│",
  edgeTop: "┬",
  edgeBottom: "┴",
  chosen: "✓",
  pinned: "★",
  open: "●",
  recent: "○",
  here: "▸",
  separator: " · ",
  onto: "→",
  aside: "↳",
  ...STATE_MARKS,
};
const ASCII: typeof UNICODE = {
  rule: "-",
  edge: "|",
  edgeTop: "+",
  edgeBottom: "+",
  chosen: "x",
  pinned: "^",
  open: "*",
  recent: "o",
  here: ">",
  separator: " | ",
  onto: "->",
  aside: "+",
  working: "*",
  finished: "+",
  asking: "?",
  idle: " ",
};

export interface Theme {
  colors: Palette;
  words: Wording;
  strings: Strings["picker"];
  glyphs: typeof UNICODE & ReturnType<typeof vaultGlyphs>;
  rule(width: number): string;
}

export async function loadTheme(host: Host, words: Wording): Promise<Theme> {
  const colors = await palette(host);
  const glyphs = { ...(drawsUnicode(host) ? UNICODE : ASCII), ...vaultGlyphs(host) };
  return {
    colors,
    words,
    strings: words.strings.picker,
    glyphs,
    rule: (width) => colors.dim(glyphs.rule.repeat(width)),
  };
}
