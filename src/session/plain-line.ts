// An overview's text is Markdown that was put on one line and perhaps cut short, which no Markdown parser can read.

/** This finds a fence, or a code span. A span that the cut left open runs to the end. */
const CODE = /`{3,}[\w+-]*|(`{1,2})(?!`)(.+?)(?:(?<!`)\1(?!`)|$)/g;
const TABLE_RULE = /\|(?: ?:?-{3,}:? ?\|?)+/g;

function withoutMarks(prose: string): string {
  const cells = prose.search(TABLE_RULE) < 0 ? prose : prose.replace(TABLE_RULE, "").replace(/(?: *\|)+ ?/g, " · ");
  return cells
    .replace(/!?\[([^[\]]+)\]\([^\s)]*(?:\)|$)/g, "$1")
    .replace(/(?<![\w*/])\*{2,3}(?![\s/.])|(?<![\s*/])\*{2,3}(?![\w/])|~~/g, "")
    .replace(/(^|\s)([*_])(?=[^\s*_])(.*?[^\s*_])\2(?=[\s.,:;!?]|$)/g, "$1$3")
    .replace(/(^|\s)(?:#{2,6}|-{3,})(?= )/g, "$1·")
    .replace(/(^|[.:!?] )(?:[#>*-](?: \[[ x]\])? )+/g, "$1");
}

/** Gives a line without its emphasis, headings, fences, link targets and table rules. Code is kept as it is. */
export function withoutMarkdown(line: string): string {
  const spans: string[] = [];
  // An overview holds no control characters, so one can stand in for each span while the marks around it are removed.
  const prose = line.replace(CODE, (_, _ticks, code?: string) =>
    code && spans.push(code.replaceAll("```", "").trim()) ? "\0" : "",
  );
  return withoutMarks(prose)
    .replace(/ +/g, " ")
    .replace(/(^ ?|[.:!?·] )(?:· )+| ·\s*$/g, "$1")
    .replaceAll("\0", () => spans.shift() ?? "")
    .trim();
}

/** A heading or a table reads badly on one line, so a reply that has said something before one ends there. */
export function plainLastWords(lastWords: string): string {
  return withoutMarkdown(/^.{30,}?[.!?](?= (?:#{1,6}|\||-{3,}) )/.exec(lastWords)?.[0] ?? lastWords);
}
