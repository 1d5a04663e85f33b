// A prompt makes a poor title when it is a command, or opens with a link or with words that every prompt has. This file
// tidies such a title and finds, with no model, the words that tell its session from others.
import type { Topic } from "./model";
import { withoutMarkdown } from "./plain-line";
import { cut, oneLine, sanitize } from "./text";
import { topicOf } from "./titles";

/** Clues are noted while a session is read. They are masked as they are found, and are never changed in place. */
export interface Clues {
  /** The heading is the one that an early reply opens with. */
  heading?: string;
  /** The follow-up is the first later prompt that says something. */
  followUp?: string;
  /** These are the names of the first files that were edited. */
  edited?: string[];
  /** Of the early replies, the one that names files most often gives those that it names most. */
  mentioned?: { names: string[]; times: number };
}

/** These English words say nothing of what a session is about. The list is model-made. */
const VAGUE = new Set(
  `a about actually again all also an and any are as at be been both but by can could did do does doing done each for from
  get go going good got had has have help here how i if in into is it its just know let like ll m me more most my need no
  not now of ok okay on one or our out over please re s see should so some t than that the their them then there these they
  this those to up us ve vs want was we were what when where which why will with would yes you your
  address against analysis answer branch bug change changes check code commit consider context current detailed diff error
  errors exactly explain failing feedback file files findings fix fixed fixes follow following found implement important
  improvements issue issues line look make observations overall overview plan pr problem proceed pull read repo request
  research results review run suggestions summary take task tell test tests think understand update work`.split(/\s+/),
);

/** A narrow table shows about this much of a title. */
const OPENING_CHARS = 32;
const CLUE_CHARS = 80;
const MAX_FILES = 3;
/** Only the replies to this many turns are looked at, and only this much of each. */
const EARLY_TURNS = 2;
const REPLY_CHARS = 12_000;

const FILE_NAME =
  /[`/]([a-z][\w.-]{1,40}\.(?:[cm]?[jt]sx?|go|py|rs|rb|java|kt|swift|c|cc|cpp|h|cs|php|exs?|sh|sql|md|json|ya?ml|toml|s?css|html|vue|tf))\b/gi;
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,2}|[\p{L}\d][\p{L}\p{M}\d_]*(?:[./-][\p{L}\d_]+)*/gu;

/** A number, a hash or a reference tells a person nothing until they look it up. */
function tellingWords(text: string): RegExpExecArray[] {
  return [...text.matchAll(WORD)].filter(
    ({ 0: word, index }) =>
      !/^[\da-f]*\d[\da-f]*$|^(?:pr-)?[\d.-]+$/i.test(word) &&
      !/^#\d/.test(text.slice(index + word.length)) &&
      !word.split("-").every((part) => VAGUE.has(part.toLowerCase())),
  );
}

function shortLink(link: string): string {
  const [host = "", ...path] = link.replace(/^\w+:\/\/(?:www\.)?|[?#].*|\/$/g, "").split("/");
  const [, repository, number] = /([^/]+)\/(?:-\/)?(?:pulls?|issues|merge_requests)\/(\d+)/.exec(path.join("/")) ?? [];
  if (number) return `${repository}#${number}`;
  return [host, path.length > 1 && "…", path.at(-1)].filter(Boolean).join("/");
}

/** The line is masked already: a secret that was shortened first would no longer be known for one. */
function tidy(line: string): string {
  const tidied = withoutMarkdown(line.replace(/^Implement the following plan: # (.+?)(?: ## .*)?$/, "$1"))
    .replace(/^(?:(?:ok(?:ay)?|hi|hey|so|alright)[,.!]+ |ok |please )+(\S)/iu, (_, first: string) =>
      first.toUpperCase(),
    )
    .replace(/\bhttps?:\/\/[^\s<>"')]*[^\s<>"').,:;!?]/g, shortLink)
    .replace(/(?<=^|[\s("'])@?(?:(?:~|\.\.?)?\/(?:[^\s/]+\/){2,}|(?<=@)(?:[^\s/]+\/)+)(?=[^\s/])/g, "…/")
    .replace(/\b(?=[a-f]*\d)([\da-f]{7})(?:[\da-f]{13,}|[\da-f](?:-[\da-f]{4}){3}-[\da-f]{12})\b/g, "$1");
  return tidied || line;
}

function asClue(text: string, least: number): string | undefined {
  const clue = tidy(oneLine(text));
  return tellingWords(clue).length >= least ? clipped(clue) : undefined;
}

function clipped(clue: string): string {
  return clue.length > CLUE_CHARS ? `${cut(clue, CLUE_CHARS).replace(/\s+\S{0,20}$/, "")}…` : clue;
}

/** Of a heading such as "Code review: PR #12 — Retry on timeouts", the part that says most is kept. */
function headingIn(reply: string): string | undefined {
  const [, fenced, heading = ""] = /^(```)|^#{1,2} (.+)/m.exec(reply) ?? [];
  if (fenced) return undefined;
  const parts = heading.split(/ [—–-] |(?<!\b(?:feat|fix)): /);
  const [best = ""] = parts.sort((a, b) => tellingWords(b).length - tellingWords(a).length);
  return asClue(best, 2);
}

function mostMentioned(reply: string, earlier: Clues["mentioned"]): Clues["mentioned"] {
  const mentions = [...reply.matchAll(FILE_NAME)].map(([, name]) => name as string);
  if (mentions.length <= (earlier?.times ?? 0)) return earlier;
  const ranked = [...Map.groupBy(mentions, String)].sort((a, b) => b[1].length - a[1].length);
  return { names: ranked.slice(0, MAX_FILES).map(([name]) => name), times: mentions.length };
}

export function withReply(clues: Clues, reply: string, depth: number): Clues {
  if (depth > EARLY_TURNS || !/^#|`/m.test(reply)) return clues;
  const text = sanitize(cut(reply, REPLY_CHARS));
  return { ...clues, heading: clues.heading ?? headingIn(text), mentioned: mostMentioned(text, clues.mentioned) };
}

export function withFollowUp(clues: Clues, prompt: string): Clues {
  return clues.followUp || prompt.startsWith("/") ? clues : { ...clues, followUp: asClue(topicOf(prompt), 3) };
}

export function wantsEdits({ edited = [] }: Clues): boolean {
  return edited.length < MAX_FILES;
}

export function withEdits(clues: Clues, paths: string[]): Clues {
  if (!wantsEdits(clues)) return clues;
  const names = paths.slice(0, MAX_FILES).map((path) => oneLine(sanitize(path).replace(/^.*[\\/]/s, ""), CLUE_CHARS));
  return { ...clues, edited: [...new Set([...(clues.edited ?? []), ...names])].filter(Boolean).slice(0, MAX_FILES) };
}

/** Gives the topic of a session whose title is a prompt. */
export function topicFor(title: string, { heading, edited, followUp, mentioned }: Clues): Topic {
  const text = tidy(title);
  const found = [heading, edited?.join(", "), mentioned?.names.join(", "), followUp];
  const clues = [...new Set(found)].filter((clue): clue is string => Boolean(clue && !text.includes(clue)));
  const telling = tellingWords(text.replace(/^\/[\w:-]+(?= |$)/, (command) => " ".repeat(command.length)));
  const point = telling[0]?.index ?? text.length;
  if (point <= OPENING_CHARS && telling.length >= (text.startsWith("/") ? 3 : 2)) return { text, clues };
  // A prompt that is slow to come to its point is cut after the number that it gives, and taken up again at the point.
  const opening = point > OPENING_CHARS && !text.startsWith("/") && /^.*?\d[^\s.,:;]*/.exec(text.slice(0, point))?.[0];
  const clue = opening && telling.length > 2 ? clipped(text.slice(point)) : clues[0];
  return { text: (clue && opening) || text, clue, clues };
}
