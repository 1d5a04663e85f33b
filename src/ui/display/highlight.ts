import type { Span } from "../../catalog/search";
import type { Palette } from "./colors";

/** Marks the spans of a text; `rest` styles what lies between them. */
export function highlight(
  text: string,
  spans: Span[],
  colors: Palette,
  rest: (text: string) => string = String,
): string {
  let styled = "";
  let at = 0;
  for (const [start, end] of spans) {
    styled += rest(text.slice(at, start)) + colors.bold(colors.yellow(text.slice(start, end)));
    at = end;
  }
  return styled + rest(text.slice(at));
}
