// These functions lay out lines of a given display width.
import { clip, padEnd } from "../display/columns";

export const INVERSE = "\x1b[7m";

/** Inverse video is not a colour, so it is used under NO_COLOR too. */
export function inverse(text: string): string {
  return `${INVERSE}${text}\x1b[27m`;
}

export function fit(text: string, width: number): string {
  return padEnd(clip(text, width), width);
}

/** Puts one text at each end of a line. The left one gives way. */
export function spread(left: string, right: string, width: number): string {
  const end = clip(right, width);
  return end ? `${fit(left, width - Bun.stringWidth(end) - 2)}  ${end}` : clip(left, width);
}

/** Wraps at spaces, keeping the line's indent. The rest of a list's item hangs under its first word. */
export function wrap(line: string, width: number): string[] {
  if (line.includes("\n")) return line.split("\n").flatMap((one) => wrap(one, width));
  if (Bun.stringWidth(line) <= width) return [line];
  const [, spaces = "", bullet = ""] = /^( *)([-*] |\d{1,3}\. )?/.exec(Bun.stripANSI(line)) ?? [];
  const indent = " ".repeat(Math.min(spaces.length, width >> 1));
  const wrapped = Bun.wrapAnsi(line, Math.max(2, width - indent.length - bullet.length), { hard: true });
  return wrapped.split("\n").map((piece, at) => indent + " ".repeat(at && bullet.length) + piece);
}

/** Pads or cuts the lines to exactly `height`. */
export function fill(lines: string[], height: number): string[] {
  return Array.from({ length: height }, (_, at) => lines[at] ?? "");
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(value, most));
}
