// The time that a query names, as in "last week" or "around 22 February".
import type { ParsedResult } from "chrono-node";
import { fold } from "./fold";
import { timeInEnglish } from "./times-in-english";

const DAY_MS = 86400e3;

export interface NamedTime {
  /** The words that named it. */
  text: string;
  /** Its start and end. A date that was given no year has one for each year. */
  spanIn(year: number): [from: number, to: number];
}

/** Loading the parser takes longer than a search, so it is loaded only for a query that has one of its words. */
const ENGLISH_TIME =
  /\b(?:(?<!\b\d\d?\. )(?:(?:jan|febr?)(?:uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|(?:sept?|oct|nov|dec)(?:[eo]m?ber)?)|(?:mon|tues|wednes|thurs|fri|satur|sun|to|yester)day|ago|(?:last|this|past) (?:week|month|year|night|morning)\w*|\d{4}-\d\d-\d\d)\b/i;

/** The first, middle and last third of a month. */
const THIRDS = [
  /(?:early|(?:beginning|start|first week) of) $/i,
  /mid[- ]$|middle of $/i,
  /(?:late|(?:end|last week) of) $/i,
];

function namedBy({ text, index, start, end }: ParsedResult, query: string, now: number): NamedTime | undefined {
  const date = start.date();
  const [month, day] = [date.getMonth(), date.getDate()];
  const days = (from: number, to: number, yearless = false): NamedTime => ({
    text,
    spanIn(year) {
      const own = yearless ? year : date.getFullYear();
      return [new Date(own, month, from).getTime(), new Date(own, month, to).getTime()];
    },
  });
  if (end) return days(day, day + 1 + Math.round((end.date().getTime() - date.getTime()) / DAY_MS));
  // "Last week" and "two weeks ago" are parsed as one day, and mean the days around it.
  if (/week/i.test(text) && !start.isCertain("weekday")) return days(day - 4, day + 5);
  // A weekday that is still to come means the last one.
  if (start.isCertain("weekday") && !start.isCertain("day"))
    return date.getTime() > now ? days(day - 7, day - 6) : days(day, day + 1);
  const yearless = !start.isCertain("year");
  if (start.isCertain("day")) return days(day, day + 1, yearless);
  if (!start.isCertain("month")) return yearless ? undefined : wholeYear(text, date.getFullYear());
  const third = THIRDS.findIndex((words) => words.test(query.slice(0, index)));
  return third < 0 ? days(1, 32, yearless) : days(1 + 10 * third, 12 + 10 * third, yearless);
}

function wholeYear(text: string, year: number): NamedTime {
  return { text, spanIn: () => [new Date(year, 0).getTime(), new Date(year + 1, 0).getTime()] };
}

async function parsed(english: string, now: number): Promise<NamedTime | undefined> {
  return (await import("chrono-node/en"))
    .parse(english, new Date(now))
    .filter(({ text }) => /[^\d\s:./-]|\d{4}-/.test(text))
    .map((result) => namedBy(result, english, now))
    .find(Boolean);
}

export async function timeNamedIn(query: string, now: number = Date.now()): Promise<NamedTime | undefined> {
  const named = ENGLISH_TIME.test(query) && (await parsed(query, now));
  if (named) return named;
  const foreign = timeInEnglish(fold(query));
  const translated = foreign && (await parsed(foreign.english, now));
  if (translated) return { ...translated, text: foreign.text };
  const [text, year] = /\b(?:in|during) (20\d\d)\b/i.exec(query) ?? [];
  return text ? wholeYear(text, Number(year)) : undefined;
}

/** How well a session fits a time, from 0 to 1. People speak of a day afterwards, so a later session fits better than an earlier. */
export function closeness({ spanIn }: NamedTime, started: number, updated: number): number {
  const year = new Date(started).getFullYear();
  const fits = [year - 1, year, year + 1].map((one) => {
    const [from, to] = spanIn(one);
    const [before, after] = [Math.max(0, from - updated) / DAY_MS, Math.max(0, started - to) / DAY_MS];
    return before + after === 0 ? 1 : 0.75 / (1 + before / 3 + after / 10);
  });
  return Math.max(...fits);
}
