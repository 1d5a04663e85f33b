/** Marks text as quoted material, which it cannot break out of. */
export function asData(text: string): string {
  return `<data>\n${text.replace(/<(?=\s*\/?\s*data\b)/gi, "&lt;")}\n</data>`;
}
