// This turns Markdown into a tree of known elements. Bun parses it; no tag, attribute or address is taken over
// unchecked.
import { codeBlock } from "./view/code";
import { h, type Tree } from "./view/tree";

interface Parsed {
  type: string;
  props: {
    children?: (Parsed | string)[];
    language?: string;
    href?: string;
    src?: string;
    alt?: string;
    start?: number;
    checked?: boolean;
    align?: string;
  };
}

const OPTIONS = { noHtmlBlocks: true, noHtmlSpans: true, autolinks: true };
const PLAIN_TAGS = new Set("p blockquote ul hr br table thead tbody tr em strong code del".split(" "));
const MAX_DEPTH = 32;

function link(address: string, children: Tree[]): Tree[] {
  if (!/^(https?:\/\/|mailto:)/i.test(address)) return [h("span", { title: address }, children)];
  return [h("a", { href: address, title: address, target: "_blank", rel: "noreferrer" }, children)];
}

function convert(node: Parsed | string): Tree[] {
  if (typeof node === "string") return [node];
  const { type, props } = node;
  const { language, href = "", src = "", alt, start, checked, align } = props;
  const children = props.children?.flatMap(convert) ?? [];
  if (type === "pre") return [codeBlock(children.join(""), language)];
  if (type === "a") return link(href, children);
  // Loading an image would tell its host that the page is being read.
  if (type === "img") return link(src, [alt || src]);
  if (type === "ol") return [h("ol", { start }, children)];
  if (type === "th" || type === "td") return [h(type, { "data-align": align }, children)];
  if (type === "li" && checked === undefined) return [h("li", {}, children)];
  if (type === "li") return [h("li.task", {}, h("input", { type: "checkbox", disabled: true, checked }), children)];
  // The page's own headings are the first two levels.
  if (/^h[1-6]$/.test(type)) return [h(`h${Math.min(6, Number(type[1]) + 2)}`, {}, children)];
  return PLAIN_TAGS.has(type) ? [h(type, {}, children)] : children;
}

function fitsDepth(node: Parsed | string, depth: number): boolean {
  if (typeof node === "string") return true;
  return depth > 0 && (node.props.children ?? []).every((child) => fitsDepth(child, depth - 1));
}

export function plainTree(text: string): Tree[] {
  return [h("p.verbatim", {}, text)];
}

export function markdownTree(text: string): Tree[] {
  const parsed = Bun.markdown.react(text, undefined, OPTIONS) as Parsed;
  return fitsDepth(parsed, MAX_DEPTH) ? (parsed.props.children ?? []).flatMap(convert) : plainTree(text);
}
