// What other session tools call cw's commands and options. These earn a hint and are never run in its place.

const SYNONYMS = new Map([
  ["install", "setup"],
  ["mcp-server", "mcp"],
  ["memory-status", "memory status"],
  ["memory-search", "memory search"],
  ["enable-memory", "memory enable"],
  ["disable-memory", "memory disable"],
  ["extract-memory", "memory extract"],
  ["--provider", "--tool"],
  ["--agent", "--tool"],
  ["--folder", "--cwd"],
]);

/** "did you mean X?" when the word is another tool's name for one of those known. */
export function synonymHint(typed: string, known: string[]): string | undefined {
  const name = SYNONYMS.get(typed);
  return name && known.includes(name) ? `did you mean ${name}?` : undefined;
}
