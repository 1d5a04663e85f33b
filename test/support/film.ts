// This draws a terminal's screens as an SVG film that plays in a loop.
import type { IBufferCell, Terminal } from "@xterm/headless";

export const BACKGROUND = "#16181d";
const [FOREGROUND, BAR] = ["#d7dae0", "#262a33"];
const NAMED = ["#3f4451", "#ef7078", "#98c379", "#e5c07b", "#61afef", "#c678dd", "#56b6c2", FOREGROUND];
const [CELL, LINE, MARGIN, CAPTION] = [9, 19, 14, 36];
const FONT = `15px ui-monospace, "JetBrains Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace`;

const hex = (...channels: number[]) => `#${Buffer.from(channels).toString("hex")}`;

function paletteColor(index: number) {
  if (index < 16) return NAMED[index % 8];
  if (index >= 232) return hex(...Array(3).fill(8 + 10 * (index - 232)));
  return hex(...[36, 6, 1].map((unit) => Math.floor((index - 16) / unit) % 6).map((level) => level && 55 + 40 * level));
}

function colorOf(value: number, isPalette: boolean, isRgb: boolean) {
  return isPalette ? paletteColor(value) : isRgb ? hex(value >> 16, value >> 8, value) : undefined;
}

export function styleOf(cell: IBufferCell) {
  const ink = colorOf(cell.getFgColor(), cell.isFgPalette(), cell.isFgRGB()) ?? FOREGROUND;
  const paper = colorOf(cell.getBgColor(), cell.isBgPalette(), cell.isBgRGB());
  const colors = cell.isInverse() ? { ink: paper ?? BACKGROUND, paper: ink } : { ink, paper };
  return { ...colors, isBold: Boolean(cell.isBold()), isDim: Boolean(cell.isDim()) };
}

/** Each run of text is stretched to its cells, so that columns line up in whatever font the reader has. */
function lineSvg({ buffer, cols }: Terminal, row: number) {
  const line = buffer.active.getLine(buffer.active.baseY + row);
  const runs = [];
  for (let x = 0; x < cols; x += line.getCell(x).getWidth() || 1) {
    const cell = line.getCell(x);
    const [style, text, last] = [styleOf(cell), cell.getChars() || " ", runs.at(-1)];
    const kind = JSON.stringify(style) + (/[ -~]/.test(text) ? "" : text);
    if (last?.kind === kind) Object.assign(last, { text: last.text + text, cells: last.cells + cell.getWidth() });
    else runs.push({ ...style, kind, x, text, cells: cell.getWidth() });
  }
  const papers = runs
    .filter(({ paper }) => paper)
    .map(
      ({ x, cells, paper }) =>
        `<path d="M${x * CELL} 0h${cells * CELL + 0.5}v${LINE + 0.5}H${x * CELL}z" fill="${paper}"/>`,
    );
  const texts = runs.flatMap(({ x, cells, text, ink, isBold, isDim }) => {
    const shown = text.trim();
    const [from, length] = [x + text.indexOf(shown), cells - (text.length - shown.length)];
    const style = `fill="${ink}"${isBold ? ' class="b"' : ""}${isDim ? ' opacity=".58"' : ""}`;
    return shown
      ? `<text x="${from * CELL}" y="14" textLength="${length * CELL}" ${style}>${Bun.escapeHTML(shown)}</text>`
      : [];
  });
  return papers.join("") + texts.join("");
}

export class Film {
  /** A line that several frames share is written once. */
  private readonly lines = new Map<string, number>();
  private readonly frames: { svg: string; seconds: number }[] = [];
  caption = "";

  constructor(private readonly terminal: Terminal) {}

  /** Adds the screen as it is now. */
  shoot(seconds: number) {
    const rows = Array.from({ length: this.terminal.rows }, (_, row) => {
      const line = lineSvg(this.terminal, row);
      if (!line) return "";
      return `<use href="#l${this.lines.getOrInsert(line, this.lines.size)}" y="${CAPTION + MARGIN + row * LINE}"/>`;
    });
    const caption = `<text y="23" class="b" fill="${FOREGROUND}">${Bun.escapeHTML(this.caption)}</text>`;
    this.frames.push({ svg: caption + rows.join(""), seconds });
  }

  /** The frames lie one under another, and the strip jumps from each to the next. A reader who wants no motion gets the still. */
  toSvg(title: string, still: number) {
    const { frames, terminal } = this;
    const [width, height] = [terminal.cols * CELL + 2 * MARGIN, terminal.rows * LINE + 2 * MARGIN + CAPTION];
    const startOf = (frame: number) => frames.slice(0, frame).reduce((sum, { seconds }) => sum + seconds, 0);
    const total = startOf(frames.length);
    const at = (frame: number) => `transform:translateY(${-frame * height}px)`;
    const steps = frames.map((_, frame) => `${((100 * startOf(frame)) / total).toFixed(2)}%{${at(frame)}}`);
    return [
      `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}">`,
      `<title>${Bun.escapeHTML(title)}</title>`,
      `<style>text{font:${FONT};white-space:pre}.b{font-weight:700}#strip{${at(still)}}`,
      `@media (prefers-reduced-motion:no-preference){#strip{animation:play ${total.toFixed(1)}s step-end infinite}}`,
      `@keyframes play{${steps.join("")}}</style>`,
      `<rect width="${width}" height="${height}" rx="8" fill="${BAR}"/>`,
      `<rect y="${CAPTION}" width="${width}" height="${height - CAPTION}" rx="8" fill="${BACKGROUND}"/>`,
      `<defs>${Array.from(this.lines, ([line, id]) => `<g id="l${id}">${line}</g>`).join("\n")}</defs>`,
      `<g id="strip">`,
      ...frames.map(({ svg }, frame) => `<g transform="translate(${MARGIN} ${frame * height})">${svg}</g>`),
      "</g></svg>\n",
    ].join("\n");
  }

  get length() {
    return this.frames.length;
  }
}
