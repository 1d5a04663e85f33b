/** Parses JSON that a person may have edited, and so may have comments, or a comma where a last line was taken out. */
export function parseEditedJson(text: string): unknown {
  const value = Bun.JSONC.parse(text);
  // Bun stops at the end of the first value, so a brace that closes too soon would silently drop all that follows it.
  try {
    if ((Bun.JSONC.parse(`[${text}\n]`) as unknown[]).length === 1) return value;
  } catch {}
  throw new SyntaxError("there is more after the closing brace");
}
