// These helpers write Markdown for the generated pages.

export function code(text: string | undefined): string {
  return text ? `\`${text}\`` : "";
}

export function table(header: string[], body: string[][]): string {
  const rows = body.map((row) => row.map((cell) => cell.replaceAll("|", "\\|")));
  const widths = header.map((_, at) => Math.max(...[header, ...rows].map((row) => row[at]?.length ?? 0)));
  const line = (cells: string[]): string => `| ${cells.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(" | ")} |`;
  return [header, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
}
