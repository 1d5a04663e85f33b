/** Gives edit distance, with a swap of two neighbours counted as one edit. */
function distance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  const at = (i: number, j: number): number => rows[i]?.[j] ?? Number.POSITIVE_INFINITY;
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    rows.push(row);
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? at(i - 2, j - 2) + 1 : Number.POSITIVE_INFINITY;
      row.push(Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, at(i - 1, j - 1) + Number(a[i - 1] !== b[j - 1]), swapped));
    }
  }
  return at(a.length, b.length);
}

/** Gives the known word nearest to a mistyped one, if any is near. */
export function nearest(typed: string, known: string[]): string | undefined {
  const word = typed.toLowerCase().slice(0, 40);
  const [best] = known
    .map((candidate) => ({ candidate, edits: distance(word, candidate) }))
    .filter(({ edits }) => edits <= (word.length > 4 ? 2 : 1))
    .sort((a, b) => a.edits - b.edits);
  return best?.candidate;
}

export function suggestion(typed: string, known: string[]): string | undefined {
  const meant = nearest(typed, known);
  return meant && `did you mean ${meant}?`;
}
