// These rules find a secret by the name beside it.
import { findInColumn } from "./columns";
import { type Kind, kindOf, NAME_CUES, NAME_ENDING } from "./names";
import { matchAt, type Rule, type Span, skip, startsWord, textBefore } from "./scan";
import { type Form, maskIfSecret, readValue, UUID, type Value } from "./values";
import { KEY_LABELS, PASSWORD_LABELS, SENTENCE_WORDS } from "./words";

interface Name extends Span {
  text: string;
  kind: Kind;
  /** This is the text that leads up to the name, as far as any link needs it. */
  lead: string;
}

/** A link is a way of joining a name to its value. It gives no form where what it joined is not the name's value. */
interface Link {
  pattern: RegExp;
  form(name: Name, value: Value, link: string, text: string): Form | undefined;
}

const QUOTE = String.raw`(?:\\{0,7}["'\`]|&quot;)`;
/** The name may be in quotes, brackets or Markdown's bold. */
const CLOSE = String.raw`(?:${QUOTE}|\*|__|</(?:b|strong|code)>|\[\d{0,4}\]|[\])?]){0,3}`;
const BREAK = String.raw`(?:\r?\n|(?:\\r)?\\n)[ \t]{0,40}(?:\d{1,6}[→\t][ \t]{0,40})?`;

function link(source: string, form: Link["form"]): Link {
  return { pattern: new RegExp(source, "iy"), form };
}

const ifQuoted: Link["form"] = (_, value) => (value.quoted ? "literal" : undefined);
const isUpperCase = (name: Name): boolean => /^[A-Z][A-Z\d_]+$/.test(name.text);
const endsLine = (text: string, value: Value): boolean =>
  Boolean(matchAt(/[ \t]{0,40}(?:$|[\r\n"'`]|\\[nr"]| #|[，。])/y, text, value.end));

/** An assignment's bare value is data in a settings file, and an expression in code. */
function formOfAssigned(name: Name, value: Value, operator: string, text: string): Form | undefined {
  if (/\? {0,4}\\*["'`]$/.test(name.lead)) return undefined;
  if (value.quoted) return operator.includes("==") ? "prose" : "literal";
  if (/=>|==/.test(operator)) return undefined;
  const isTight = /^=$|^:-$/.test(operator);
  const isData = isUpperCase(name) || /^-|\w-\w/.test(name.text) || /(?:[?&]|--set |=[^;=]*;)$/.test(name.lead);
  const isListed = isTight && Boolean(matchAt(/;[A-Z][\w ]{0,30}=/y, text, value.end));
  const isInCode = /[,;)}\]]/.test(text[value.end] ?? "") || /(?:[(,{] ?|\b(?:const|let|var) )$/.test(name.lead);
  const isMember = /^(?:this|self|[a-z])\./.test(name.text);
  if (isMember || (isInCode && !(isTight && (isData || isListed)))) return "code";
  if (isTight) return "setting";
  if (!endsLine(text, value)) return "prose";
  return isUpperCase(name) && operator.includes(":") && !/\.|^\D*_\D*$/.test(value.text) ? "setting" : "open";
}

/** Only a space parts an option, a directive or a word of a sentence from its value. */
function formOfSpaced(name: Name, value: Value, _: string, text: string): Form | undefined {
  if (/^[-=|&<>]|^[a-z_]+=\w/.test(value.text) && !value.quoted) return undefined;
  if (name.text.startsWith("-")) {
    if (value.quoted) return "literal";
    // A help text has a gap after the word that stands for the value, and a sentence goes on.
    const next = matchAt(/ ( |[a-z]{1,8}\b)/y, text, value.end)?.[1];
    return next === " " || SENTENCE_WORDS.has(next ?? "") ? "prose" : "open";
  }
  const setter = name.text === "password" ? /\blogin \S+\s+$/ : /(?:\bENV|\bsetx?(?: -\w+)?) $/;
  if (setter.test(name.lead) && /^password$|_/.test(name.text)) return "setting";
  // A commit's id or a checksum often follows a word with only a space between.
  if (/^(?:[\da-f]{40}|[\da-f]{64})$/.test(value.text) && !value.quoted && name.kind !== "key") return undefined;
  if (value.quoted) return isUpperCase(name) || /[a-z][A-Z_]/.test(name.text) ? "literal" : "prose";
  const isDirective = /^(?:\w+(?:pass|pw)|masterauth)$/.test(name.text) && /(?:^|\n|\\n)\s*$/.test(name.lead);
  return isDirective && endsLine(text, value) ? "setting" : "prose";
}

const SETTER = /(?:define|set\w*|put|get|getenv|getProperty|add\w*|append|fill|env|fetch|header)\( ?\\*["'`]#?$/i;
const COPULAS = "is|was|to|as|'s|es|est|é|ist|lautet|это|[—–-]|->|→";

const LINKS: Link[] = [
  // password = X, "password": "X", **Password:** X, and a value on the next line
  link(
    String.raw`${CLOSE}[ \t]{0,40}(?:\([^()\n]{1,30}\))?(?::=|=>|<-|\?=|={1,3}|:-|:(?![:/])|：)(?:(?:\*{1,2}|__|</b>|</strong>)(?= ))?[ \t]{0,40}`,
    formOfAssigned,
  ),
  link(`${CLOSE} ?[:=](?: [|>]-?)?${BREAK}`, (_, value, __, text) => {
    if (value.quoted) return matchAt(/\\*["'`] ?:/y, text, value.end) ? undefined : "prose";
    return endsLine(text, value) && !/[=(]./.test(value.text) ? "prose" : undefined;
  }),
  // password: string = "X"
  link(
    String.raw`\??(?:: ?| as | )[\w&'[< ]{0,12}(?:str|char|byte|final)[\w[\]>|?; ]{0,20}= ?| \{ get;[ \w;]{0,16}\} = `,
    ifQuoted,
  ),
  // env.PASSWORD || "X"
  link(String.raw`(?:${QUOTE}[)\]])? (?:\|\||\?\?|or) `, (name, value) =>
    value.quoted && /\.|^[A-Z\d_]+$/.test(name.text) ? "literal" : undefined,
  ),
  // define("PASSWORD", "X"), and ["--password", "X"]
  link(`${QUOTE}, ?`, (name, value) => {
    if (!value.quoted || value.text.startsWith("-")) return undefined;
    if (SETTER.test(name.lead) || name.text.startsWith("--")) return "literal";
    return /\w\( ?\\*["'`]$/.test(name.lead) ? "prose" : undefined;
  }),
  // setPassword("X")
  link(String.raw`\(`, (name, value) =>
    value.quoted && /(?:^|\.)(?:set|with)_?[A-Za-z]+$|\.(?:password|apiKey)$/.test(name.text) ? "literal" : undefined,
  ),
  // <password>X</password>, and <entry key="password">X</entry>
  link(String.raw`(?:${QUOTE})?(?: [^<>\n]{1,120})?>(?:<!\[CDATA\[)?`, (name, value, _, text) =>
    /<(?:\w+:)?$|\b(?:name|key)=\\*"$/.test(name.lead) && matchAt(/<\/|\]\]>/y, text, value.end)
      ? "literal"
      : undefined,
  ),
  // name: PASSWORD, with value: X after it
  link(
    String.raw`(?:${QUOTE})?(?:,| \{)? ?(?:${BREAK})?(?:${QUOTE})?(?:\w{0,10}value|default)(?:${QUOTE})? {0,8}[:=] ?|</key>(?:${BREAK})?<string>| (?:--body|-b) `,
    (name) => (/(?:name|key|variable|set)\W{1,12}$/i.test(name.lead) ? "setting" : undefined),
  ),
  // | Password | X |, and the same in HTML or with a row of dots
  link(String.raw`${CLOSE} {0,40}\| {0,40}`, (name, value, _, text) =>
    /\|[ \w*`]*$/.test(name.lead) && matchAt(/`? {0,40}\|/y, text, value.end)
      ? isUpperCase(name)
        ? "open"
        : "prose"
      : undefined,
  ),
  link(String.raw`:?</t[dh]>\s{0,40}<td>| ?\.{3,40} ?`, () => "prose"),
  // PASSWORD FOR ann = 'X', and mysql_native_password BY 'X'
  link(String.raw` (?:by|for \S{1,80} =) `, ifQuoted),
  // the password for the database is X
  link(
    String.raw`${CLOSE}(?: (?:for|of|on|to|de|do|du|für|от|для) [^\n:=,;]{1,40}?)?(?: ?\b(?:${COPULAS}):? (?:now )?| (?:${COPULAS}) |: | ?[是为為は는은][:：]? ?)`,
    (_, value, joint) =>
      /^ is:|：/.test(joint) || (value.quoted && /^(?: ist?| est?|[是为為は])/.test(joint)) ? "open" : "prose",
  ),
  link(String.raw`[ \t]{1,40}`, formOfSpaced),
];

const LEAD_LENGTH = 48;
/** Most names are a `maybe` with no long value after them, which this tells quickly. */
const LONG_RUN = /[^\n]{0,20}?[\w+/=%.:~-]{20}/y;

function findValueOf(text: string, name: Name, found: Span[]): void {
  for (const { pattern, form: formOf } of LINKS) {
    const end = skip(pattern, text, name.end);
    if (end === name.end || (name.kind === "maybe" && !matchAt(LONG_RUN, text, end))) continue;
    const value = readValue(text, end);
    const form = value && value.text.length >= 3 && formOf(name, value, text.slice(name.end, end), text);
    // Some services issue UUIDs as keys, which an environment variable shows not to be an id.
    const isIssued = name.kind === "maybe" && form === "setting" && /^[A-Z\d_]+_KEY$/.test(name.text);
    if (value && form && maskIfSecret(text, value, isIssued && UUID.test(value.text) ? "key" : name.kind, form, found))
      return;
  }
  findInColumn(text, name, name.kind, found);
}

const MAX_NAME_LENGTH = 80;
const IS_IN_NAME = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w.-]/.test(String.fromCharCode(code))));
/** In a label such as "API key", the word before the name belongs to it. */
const QUALIFIER = /\b(?:api|access|secret|private|license|public|page) $/i;

function startOfName(text: string, at: number): number {
  let start = at;
  while (start > 0 && at - start < MAX_NAME_LENGTH && IS_IN_NAME[Math.min(127, text.charCodeAt(start - 1))]) start--;
  // The letter of an escape such as \n is no part of the name.
  return start < at && text[start - 1] === "\\" ? start + 1 : start;
}

const names: Rule = {
  cues: NAME_CUES,
  find(text, at, found, cue) {
    const ending = matchAt(NAME_ENDING, text, at + cue.length)?.[0];
    if (ending === undefined) return;
    const start = startOfName(text, at);
    const stem = text.slice(start, at + cue.length);
    const end = at + cue.length + ending.length;
    // Test runners print PASS before a test's name.
    if (!kindOf(stem) || (stem === "PASS" && !/[="']/.test(text[end] ?? ""))) return;
    const lead = textBefore(text, start, LEAD_LENGTH);
    // An ARN names a secret, and does not hold it.
    if (lead.endsWith(":") && /\d{12}:$/.test(lead)) return;
    const qualifier = (start === at && QUALIFIER.exec(lead.slice(-9))?.[0]) || "";
    // In a sentence, "pass" is a password only beside a user's name.
    const isVerb =
      stem === "pass" &&
      /[a-z#*/] +$/.test(lead) &&
      !matchAt(/ ?=/y, text, end) &&
      !/user|login|mail|admin/i.test(lead);
    const kind = isVerb ? "maybe" : kindOf(qualifier + stem);
    if (kind) findValueOf(text, { start, end, text: stem + ending, kind, lead }, found);
  },
};

function labels(cues: string[], kind: Kind): Rule {
  return {
    cues,
    find(text, start, found, cue) {
      const name = {
        start,
        end: skip(/(?: de| da| d')? ?API/y, text, start + cue.length),
        text: cue,
        kind,
        lead: textBefore(text, start, LEAD_LENGTH),
      };
      findValueOf(text, name, found);
    },
  };
}

const pins: Rule = {
  cues: ["pin"],
  find(text, at, found) {
    const [whole, digits] = matchAt(/PIN(?: code)?\W{0,3}(?:[:=]|is)\W{0,4}(\d{4,12})\b/y, text, at) ?? [];
    if (whole && digits && (startsWord(text, at) || text[at - 1] === "_"))
      found.push({ start: at + whole.length - digits.length, end: at + whole.length });
  },
};

/** People give a login as `name / password` or `name:password`. */
const logins: Rule = {
  cues: ["credentials", "creds", "login"],
  find(text, at, found, cue) {
    const lead = matchAt(/\*{0,2}[:=]\*{0,2} ?`?[\w.@-]{2,60}(?:`? \/ |[/:](?![/:]))/y, text, at + cue.length)?.[0];
    const value = lead && readValue(text, at + cue.length + lead.length);
    if (value && !value.text.includes("/")) maskIfSecret(text, value, "password", "prose", found);
  },
};

/** A parameter of a URL that is inside another has its `=` and `&` escaped. */
const escapedParameters: Rule = {
  cues: ["password%3D", "secret%3D", "token%3D", "key%3D"],
  find(text, at, found, cue) {
    const start = at + cue.length;
    const end = skip(/(?:[\w.~-]|%(?!26)){1,256}/y, text, start);
    const value = { start, end, text: text.slice(start, end), quoted: false };
    maskIfSecret(text, value, kindOf(cue.slice(0, -"%3D".length)) ?? "maybe", "setting", found);
  },
};

const MAX_COOKIES = 60;

const cookies: Rule = {
  cues: ["cookie"],
  find(text, at, found, cue) {
    let next = skip(/s?\\*["']?\]?(?: ?[:=,] ?| )\\*["'`]?/y, text, at + cue.length);
    for (let count = 0; count < MAX_COOKIES && next > at + cue.length; count++) {
      const name = matchAt(/(?!cookie)[\w.-]{1,80}=/iy, text, next)?.[0];
      if (!name) return;
      const start = next + name.length;
      const end = skip(/[^\s;"'`\\]{1,256}/y, text, start);
      const value = { start, end, text: text.slice(start, end), quoted: false };
      const isMasked = maskIfSecret(
        text,
        value,
        /sess|sid|auth|token|jwt/i.test(name) ? "key" : "maybe",
        "setting",
        found,
      );
      const after = isMasked ? (found.at(-1)?.end ?? end) : end;
      next = skip(/; ?/y, text, after);
      if (next === after) return;
    }
  },
};

export const NAMED_RULES: Rule[] = [
  names,
  labels(PASSWORD_LABELS, "password"),
  labels(KEY_LABELS, "key"),
  pins,
  logins,
  escapedParameters,
  cookies,
];
