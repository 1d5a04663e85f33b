import { type Branch, h, type Tree } from "./tree";

const KEYWORDS = `as async await break case catch class const continue def defer do elif else enum export extends false
  False fi finally fn for from func function if impl import in interface let match mut new nil None null package private
  pub public raise return self static struct switch then this throw true True try type use var void while with yield`;

/** `COMMENTS` are the languages that get colour, by how a comment is written in them. */
const COMMENTS: [languages: RegExp, comment: RegExp][] = [
  [/^(py|python|sh|bash|zsh|shell|rb|ruby|ya?ml|toml|dockerfile|make(file)?|r|perl|powershell)$/i, /(?<!\S)#.*/],
  [
    /^([cm]?[jt]sx?|(java|type)script|jsonc?|c|h|cpp|c\+\+|cs|csharp|java|kotlin|go|rs|rust|swift|php|dart|scala|zig|s?css)$/i,
    /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/,
  ],
  [/^(sql|lua|haskell)$/i, /--.*/],
];
const STRING = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`/;
const WORD = new RegExp(`\\b(?:(\\d[\\w.]*)|(${KEYWORDS.split(/\s+/).join("|")}))\\b`);
const TOKEN_CLASSES = ["comment", "string", "number", "keyword"];
const MAX_COLOURED_CHARS = 20_000;

function coloured(code: string, language: string): Tree[] {
  const comment = COMMENTS.find(([languages]) => languages.test(language))?.[1];
  if (!comment || code.length > MAX_COLOURED_CHARS) return [code];
  // A split puts the groups of each token, in order, after the text that comes before it.
  return code.split(new RegExp(`(${comment.source})|(${STRING.source})|${WORD.source}`)).flatMap((text, at) => {
    const kind = TOKEN_CLASSES[(at % (TOKEN_CLASSES.length + 1)) - 1];
    return text ? [kind ? h(`span.${kind}`, {}, text) : text] : [];
  });
}

export function diffLineKind(line: string): "added" | "removed" | "hunk" | "context" {
  if (/^(@@|\*\*\* |(\+\+\+|---) ([ab]\/|\/))/.test(line)) return "hunk";
  return line.startsWith("+") ? "added" : line.startsWith("-") ? "removed" : "context";
}

export function codeBlock(code: string, language = ""): Branch {
  const text = code.replace(/\n+$/, "");
  if (language !== "diff") return h("pre", {}, h("code", {}, coloured(text, language)));
  const lines = text.split("\n").flatMap((line) => [h(`span.${diffLineKind(line)}`, {}, line), "\n"]);
  return h("pre.diff", {}, h("code", {}, lines));
}
