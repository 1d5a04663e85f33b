import { isSearchable, type Message } from "../../session/model";
import { snippetOf, type Term } from "./query";

const LONG_LINE = 400;

/** The lines of a text that hold the term, each with the line before and after it. */
function matchingLines(text: string, term: Term): string {
  const lines = text.split("\n");
  const hits = lines.map((line) => term.pattern.test(line));
  // A term with a line break in it is on no single line.
  if (!hits.includes(true)) return snippetOf(text, term);
  const shown: string[] = [];
  for (const [at, line] of lines.entries()) {
    if (hits[at - 1] || hits[at] || hits[at + 1]) shown.push(line.length > LONG_LINE ? snippetOf(line, term) : line);
    else if (shown.at(-1) !== "…") shown.push("…");
  }
  return shown.join("\n");
}

/** The messages that search would find a term in, cut to the lines around it unless `whole`. */
export function* grepMessages(messages: Iterable<Message>, term: Term, whole = false): Generator<Message> {
  for (const message of messages) {
    if (!isSearchable(message) || !term.pattern.test(message.text)) continue;
    yield whole ? message : { ...message, text: matchingLines(message.text, term) };
  }
}
