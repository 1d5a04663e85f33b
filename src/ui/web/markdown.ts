// This turns Markdown into a tree of known elements. Bun parses it; no tag, attribute or address is taken over
// unchecked. Agents and people write paths, globs and logs among their Markdown, and those must read as they were written.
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
    title?: string;
    checked?: boolean;
    align?: string;
  };
}

const OPTIONS = { noHtmlBlocks: true, noHtmlSpans: true };
const PLAIN_TAGS = new Set("p blockquote ul ol hr br table thead tbody tr em strong code del".split(" "));
const INLINE_TAGS = new Set("a img em strong code del".split(" "));
const MAX_DEPTH = 32;
const WORD = /[\p{L}\p{N}]+/gu;
const WEB_ADDRESS = /(https?:\/\/(?:\([^\s()<>]*\)|[\w\-.~:/?#@!$&*+,;=%])*(?:\([^\s()<>]*\)|[\w/=#]))/;
const FENCED = /^ {0,3}(`{3,})([^`\n]*)\n([\s\S]*?)^ {0,3}\1[ \t]*$\n?/m;

/** While the parser has the text, Unicode's noncharacters stand in for those of these that are not markup. */
const SIGNS = "\\*_~&|:(+[]#>!-. ";
const FIRST_STAND_IN = 0xfdd0;
const STAND_IN = /[\ufdd0-\ufdef]/g;
const NOT_MARKUP = [
  // A backslash is far more often part of a path or a pattern than an escape.
  /\\[\\*_~&|:(+[\]#>!.-]?/,
  // These occur in names, as in `__init__`, and in entities that are being talked about.
  /[_&]/,
  /(?<!~)~(?!~)/,
  // `[ERROR]: timeout` would define a link, and `handlers[0](event)` would be one.
  /(?<=\]):/,
  /(?<=[\w\])]\[[^\][]*\])\((?!https?:)/,
  /(?<=\])\((?![^\s()]*[/.:])/,
  // A plus marks a line of a diff more often than an item of a list.
  /\+(?= )/,
  // These begin a comparison or Python's prompt, not a quotation.
  />>>|>(?==)/,
];
const ANY_NOT_MARKUP = new RegExp(NOT_MARKUP.map(({ source }) => source).join("|"), "g");
/** These stars begin an item of a list, or make a rule. Those of a cron line are neither. */
const BLOCK_STARS = /(?<=^[ \t>]{0,40})\*(?=[ \t]+(?!\* )\S)|^(?:\*{3,}|\* \* \*)$/;
/** Stars are emphasis only in pairs around words. Others are globs, pointers or arithmetic, as in `COUNT(*)`. */
const OPENS_EMPHASIS = /(?<![A-Za-z\d.)\]\\])(?:\*(?![\s*)\],;/.=-])|\*{2,3}(?![\s*)\],;]|\/\*)(?<!\/\*+(?=\/)))/y;
const CLOSES_EMPHASIS = /(?<![\s(\\])(?:(?<!\/)\*(?!\()|\*{2,3})(?![A-Za-z\d*]|\.\w)/y;
const STARS = new RegExp(`(${BLOCK_STARS.source})|\\*+|\\n\\n`, "gm");

function standIns(signs: string): string {
  return Array.from(signs, (sign) => String.fromCharCode(FIRST_STAND_IN + SIGNS.indexOf(sign))).join("");
}

/** Gives the offsets of the runs of stars that are meant as markup. */
function markupStars(text: string): Set<number> {
  const found = new Set<number>();
  const opened = new Map<string, number>();
  const isAt = (pattern: RegExp, lastIndex: number): boolean => Object.assign(pattern, { lastIndex }).test(text);
  for (const { 0: run, 1: block, index } of text.matchAll(STARS)) {
    const opener = opened.get(run);
    if (block) found.add(index);
    if (block || run === "\n\n") opened.clear();
    else if (opener !== undefined && isAt(CLOSES_EMPHASIS, index)) {
      opened.delete(run);
      const isGlob = text[opener + run.length] === "/" && text[index - 1] === "/";
      if (!isGlob) found.add(opener).add(index);
    } else if (isAt(OPENS_EMPHASIS, index)) opened.set(run, index);
  }
  return found;
}

function shielded(source: string): string {
  // A table would split a code span at its pipe, and a star in one pairs with none outside.
  const text = source.replace(/`[^`\n]+`/g, (span) => span.replace(/[|*]/g, standIns));
  const markup = markupStars(text);
  return (
    text
      .replace(STARS, (run, _, at: number) => (markup.has(at) ? run : run.replaceAll("*", standIns)))
      .replace(ANY_NOT_MARKUP, standIns)
      // The parser keeps only the first word after a fence.
      .replace(/(?<=^ *``` ?)[^`\s][^`\n]*$/gm, (info) => info.trimEnd().replaceAll(" ", standIns))
  );
}

function restored(text: string): string {
  return text.replace(STAND_IN, (standIn) => SIGNS.charAt(standIn.charCodeAt(0) - FIRST_STAND_IN));
}

function link(address: string, children: Tree[]): Tree {
  return h("a", { href: address, target: "_blank", rel: "noreferrer" }, children);
}

function withLinks(text: string): Tree[] {
  return text.split(WEB_ADDRESS).map((part, at) => (at % 2 ? link(part, [part]) : part));
}

/** A line break between blocks is not drawn. It keeps their words apart for whoever searches the text. */
function separated(blocks: Tree[][], isBlock: (at: number) => boolean): Tree[] {
  return blocks.flatMap((trees, at) => (at > 0 && (isBlock(at) || isBlock(at - 1)) ? ["\n", ...trees] : trees));
}

/** A `Conversion` makes the tree, and ticks off each word of the source as it is given a place there. */
class Conversion {
  private readonly words: string[];
  private next = 0;
  private isInStep = true;

  constructor(source: string) {
    this.words = source.match(WORD) ?? [];
  }

  get isWhole(): boolean {
    return this.isInStep && this.next === this.words.length;
  }

  children({ type, props }: Parsed, inLink = false): Tree[] {
    const nodes: (Parsed | string)[] = [];
    for (const node of props.children ?? []) {
      if (typeof node === "string" && typeof nodes.at(-1) === "string") nodes[nodes.length - 1] += node;
      else nodes.push(node);
    }
    const converted = nodes.map((node) => {
      if (typeof node !== "string") return this.element(node, type, inLink);
      return inLink || type === "code" ? [this.shown(node)] : withLinks(this.shown(node));
    });
    const isBlock = (node: Parsed | string | undefined): boolean =>
      typeof node === "object" && node.type !== "br" && !INLINE_TAGS.has(node.type);
    return separated(converted, (at) => isBlock(nodes[at]));
  }

  private shown(text = ""): string {
    for (const word of text.match(WORD) ?? []) this.isInStep &&= word === this.words[this.next++];
    return restored(text);
  }

  private element(node: Parsed, parent: string, inLink: boolean): Tree[] {
    const { type, props } = node;
    if (type === "pre") {
      const info = this.shown(props.language);
      return fencedCode(info, this.shown(props.children?.join("")));
    }
    if (type === "a" || type === "img") return this.linked(node);
    if (type === "li") return [this.item(node, parent === "ol")];
    const children = this.children(node, inLink);
    if (type === "th" || type === "td") return [h(type, { "data-align": props.align }, children)];
    // The page's own headings are the first two levels.
    if (/^h[1-6]$/.test(type)) return [h(`h${Math.min(6, Number(type[1]) + 2)}`, {}, children)];
    return PLAIN_TAGS.has(type) ? [h(type, {}, children)] : children;
  }

  /** An image becomes a link too, since loading it would tell its host that the page is being read. */
  private linked(node: Parsed): Tree[] {
    const { href, src, alt, title } = node.props;
    const label = node.type === "img" ? [this.shown(alt) || "!"] : this.children(node, true);
    const address = this.shown(href ?? src);
    const target = [address, this.shown(title)].join(" ").trim();
    const isWeb = /^(https?:\/\/|mailto:)/i.test(address);
    return [isWeb ? link(address, label) : h("span.reference", {}, label), h("small", {}, ` (${target})`)];
  }

  /** An item keeps the number that it was given, which Markdown would replace with a count. */
  private item(node: Parsed, isNumbered: boolean): Tree {
    const value = isNumbered ? this.words[this.next++] : undefined;
    const { checked } = node.props;
    if (checked === undefined) return h("li", { value }, this.children(node));
    if (checked) this.next++;
    const box = h("input", { type: "checkbox", disabled: true, checked });
    return h(isNumbered ? "li.task.numbered" : "li.task", { value }, box, this.children(node));
  }
}

function fencedCode(info: string, code: string): Tree[] {
  const block = codeBlock(code, info.split(" ", 1)[0]);
  return info ? [h("figure", {}, h("figcaption", {}, info), "\n", block)] : [block];
}

function fitsDepth(node: Parsed | string, depth: number): boolean {
  if (typeof node === "string") return true;
  return depth > 0 && (node.props.children ?? []).every((child) => fitsDepth(child, depth - 1));
}

/** Gives a text as it was typed, with only its fenced code set apart. */
export function verbatimTree(text: string): Tree[] {
  const blocks: Tree[][] = [];
  const parts = text.split(FENCED);
  for (let at = 0; at < parts.length; at += 4) {
    const [prose = "", , info = "", code] = parts.slice(at, at + 4);
    if (prose.trim()) blocks.push([h("p.verbatim", {}, prose.replace(/^\n+/, "").trimEnd())]);
    if (code !== undefined) blocks.push(fencedCode(info.trim(), code));
  }
  return separated(blocks, () => true);
}

/** A text that would lose a word as Markdown, as in a table's row with a cell too many, is given as it was typed. */
export function markdownTree(text: string): Tree[] {
  const parsed = Bun.markdown.react(shielded(text), undefined, OPTIONS) as Parsed;
  if (text.search(STAND_IN) >= 0 || !fitsDepth(parsed, MAX_DEPTH)) return verbatimTree(text);
  const conversion = new Conversion(text);
  const trees = conversion.children(parsed);
  return conversion.isWhole ? trees : verbatimTree(text);
}
