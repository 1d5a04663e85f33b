// These edits touch only the characters of what is added or removed. jsonc-parser's own `modify` reformats the
// neighbouring lines and drops the comments beside a removed value, so a removal would not give the file back.
import { createScanner, findNodeAtLocation, type JSONPath, type Node, parseTree } from "jsonc-parser";

function splice(text: string, start: number, end: number, insertion = ""): string {
  return text.slice(0, start) + insertion + text.slice(end);
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function marginAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";
}

function nodeAt(text: string, path: JSONPath): Node {
  return findNodeAtLocation(parseTree(text, [], { allowTrailingComma: true }) as Node, path) as Node;
}

/** Adds a last member to the object at `path`, or with no key a last item to the array there. */
export function appendJson(text: string, path: JSONPath, key: string | undefined, value: unknown): string {
  const parent = nodeAt(text, path);
  const last = parent.children?.at(-1);
  const inside = text.slice(parent.offset, endOf(parent) - 1);
  const end = parent.offset + inside.trimEnd().length;
  const onOneLine = last ? !inside.includes("\n") : path.length > 0 && !text.trim().includes("\n");
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outer = (text.includes("\r\n") ? "\r\n" : "\n") + marginAt(text, parent.offset);
  const label = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const member = onOneLine
    ? label + JSON.stringify(value)
    : `\n${label}${JSON.stringify(value, null, step)}`.replaceAll("\n", outer + step);
  if (!last) return splice(text, end, end, onOneLine || inside.includes("\n") ? member : member + outer);
  if (commaAfter(text, last) !== undefined) return splice(text, end, end, `${member},`);
  return splice(splice(text, end, end, member), endOf(last), endOf(last), ",");
}

export function removeJson(text: string, path: JSONPath): string {
  const value = nodeAt(text, path);
  const member = value.parent?.type === "property" ? value.parent : value;
  const parent = member.parent as Node;
  const previous = parent.children?.[parent.children.indexOf(member) - 1];
  const start = text.slice(0, member.offset).trimEnd().length;
  const following = commaAfter(text, member);
  if (following !== undefined) return splice(splice(text, following, following + 1), start, endOf(member));
  const without = splice(text, start, endOf(member));
  const preceding = previous && commaAfter(text, previous);
  if (preceding !== undefined) return splice(without, preceding, preceding + 1);
  const onlySpaceIsLeft = start === parent.offset + 1 && !text.slice(endOf(member), endOf(parent) - 1).trim();
  return onlySpaceIsLeft ? splice(text, start, endOf(parent) - 1) : without;
}
