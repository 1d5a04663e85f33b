import { type Branch, h, type Tree } from "./tree";

function anyWord(words: string): RegExp {
  return new RegExp(`\\b(?:${words.split(/\s+/).join("|")})\\b`);
}

const KEYWORD = anyWord(`as async await break case catch class const continue def defer do done elif else end enum esac
  except export extends false False fi finally fn for from func function if impl import in interface lambda let local
  match mut new nil None null package private pub public raise return self static struct switch then this throw true
  True try type use var void while with yield`);
const SQL_WORDS = `add alter and as begin by case commit create delete distinct drop else end exists from group having
  in index inner insert into is join key left limit not null on or order primary select set table then union update
  values when where with`;
const HASH_COMMENT = /(?<!\S)#.*/;
const STRING = /(?<!\\)"(?:\\.|[^"\\\n])*"|(?<![\w\\])'(?:\\.|[^'\\\n])*'|`[^`]*`/;
const NUMBER = /\b\d[\w.]*/;

/** These languages get colour. Each is named as after a code fence, or by its files' extension. */
const SYNTAXES: [languages: RegExp, comment: RegExp, keyword: RegExp][] = [
  [
    /^(py|python|sh|bash|zsh|shell|rb|ruby|dockerfile|make(file)?|r|pl|perl|ps1|powershell|exs?)$/i,
    HASH_COMMENT,
    KEYWORD,
  ],
  [/^(ya?ml|toml|ini|env)$/i, HASH_COMMENT, /(?<![\w.-])[\w.-]+(?=:(?:\s|$)| ?=)/],
  [
    /^([cm]?[jt]sx?|(java|type)script|json[cl]?|[ch](pp)?|cc|c\+\+|cs|csharp|java|kts?|kotlin|go|rs|rust|swift|php|dart|scala|zig|s?css)$/i,
    /(?<!:)\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/,
    KEYWORD,
  ],
  [/^(html?|xml|svg|vue|svelte)$/i, /<!--[\s\S]*?(?:-->|$)/, /(?<=<\/?)[\w:-]+/],
  [/^sql$/i, /--.*/, anyWord(`${SQL_WORDS} ${SQL_WORDS.toUpperCase()}`)],
  [/^(lua|hs|haskell)$/i, /--.*/, KEYWORD],
];
const TOKEN_CLASSES = ["comment", "string", "number", "keyword"];
const TOKENS = SYNTAXES.map(([languages, comment, keyword]) => ({
  languages,
  tokens: new RegExp([comment, STRING, NUMBER, keyword].map(({ source }) => `(${source})`).join("|")),
}));
const MAX_COLOURED_CHARS = 20_000;

function coloured(code: string, language: string): Tree[] {
  const tokens = TOKENS.find(({ languages }) => languages.test(language))?.tokens;
  if (!tokens || code.length > MAX_COLOURED_CHARS) return [code];
  // A split puts the groups of each token, in order, after the text that comes before it.
  return code.split(tokens).flatMap((text, at) => {
    const kind = TOKEN_CLASSES[(at % (TOKEN_CLASSES.length + 1)) - 1];
    return text ? [kind ? h(`span.${kind}`, {}, text) : text] : [];
  });
}

export type DiffLineKind = "added" | "removed" | "hunk" | "context";

/** A removed `-- comment` looks like a file's header, which is told by the two lines that follow it. */
export function diffLineKinds(lines: string[]): DiffLineKind[] {
  const opensFile = (at: number): boolean =>
    ["--- ", "+++ ", "@@ "].every((start, offset) => lines[at + offset]?.startsWith(start));
  return lines.map((line, at) => {
    if (/^(@@|\*\*\* )/.test(line) || opensFile(at) || opensFile(at - 1)) return "hunk";
    return line.startsWith("+") ? "added" : line.startsWith("-") ? "removed" : "context";
  });
}

function languageOf(path: string): string {
  return path.split(/[./\\]/).at(-1) ?? "";
}

/** Each line is coloured as the file that the last header named, or else as `path`. */
export function diffBlock(diff: string, path = ""): Branch {
  const lines = diff.trimEnd().split("\n");
  let language = languageOf(path);
  const spans = diffLineKinds(lines).flatMap((kind, at) => {
    const line = lines[at] as string;
    if (kind === "hunk" && !line.startsWith("@@")) language = languageOf(line);
    const isPlain = kind === "hunk" || diff.length > MAX_COLOURED_CHARS;
    const sign = /^[+-]?/.exec(line)?.[0] ?? "";
    return [h(`span.${kind}`, {}, isPlain ? line : [sign, ...coloured(line.slice(sign.length), language)]), "\n"];
  });
  return h("pre.diff", {}, h("code", {}, spans));
}

export function codeBlock(code: string, language = ""): Branch {
  if (language === "diff" || language === "patch") return diffBlock(code);
  return h("pre", {}, h("code", {}, coloured(code.trimEnd(), language)));
}
