/** Cuts text to a display width, marking the cut. */
export function clip(text: string, width: number): string {
  if (width === Number.POSITIVE_INFINITY || Bun.stringWidth(text) <= width) return text;
  if (width < 1) return "";
  const cut = Bun.sliceAnsi(text, 0, width - 1);
  // sliceAnsi keeps a wide character that straddles the cut.
  return `${Bun.stringWidth(cut) < width ? cut : Bun.sliceAnsi(text, 0, width - 2)}…`;
}

/** Cuts from the left, for a path, whose end says the most. */
export function clipStart(text: string, width: number): string {
  if (Bun.stringWidth(text) <= width) return text;
  const characters = [...text];
  while (characters.length > 0 && Bun.stringWidth(characters.join("")) >= width) characters.shift();
  return `…${characters.join("")}`;
}

/** Cuts a `project:worktree` so that some of each is left. */
export function clipLabel(text: string, width: number): string {
  const colon = text.lastIndexOf(":");
  if (colon < 0 || Bun.stringWidth(text) <= width) return clip(text, width);
  const end = text.slice(colon);
  const start = clip(text.slice(0, colon), Math.max(width - Bun.stringWidth(end), Math.floor(width / 2)));
  return clip(start + end, width);
}

export function padEnd(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - Bun.stringWidth(text)));
}

export function padStart(text: string, width: number): string {
  return " ".repeat(Math.max(0, width - Bun.stringWidth(text))) + text;
}

export function widest(cells: string[]): number {
  return cells.reduce((width, cell) => Math.max(width, Bun.stringWidth(cell)), 0);
}

export function alignColumns(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, column) => widest(rows.map((row) => row[column] ?? "")));
  const line = (row: string[]): string => row.map((cell, column) => padEnd(cell, widths[column] ?? 0)).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}
