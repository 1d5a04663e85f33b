import { describe, expect, test } from "bun:test";
import { strings as english } from "../../../src/ui/i18n/catalogues/en";
import { languages } from "./support";

/** Each entry by its path: a string, or the forms of a plural. */
function entries(node, path = "") {
  if (typeof node === "string" || "other" in node) return [[path, node]];
  return Object.entries(node).flatMap(([key, child]) => entries(child, path ? `${path}.${key}` : key));
}

const formsOf = (entry): string[] => (typeof entry === "string" ? [entry] : Object.values(entry));

/** Placeholders, and the flags and commands that a reader has to type as they stand. */
const fixedParts = (text: string) => (text.match(/\{\w+\}|--\w+|cw (doctor|restore|scan|web)\b/g) ?? []).sort();

describe.each(languages)("%s", (tag, { strings }) => {
  const own = new Map(entries(strings));

  test("has English's entries, with the same placeholders, flags and commands", () => {
    expect([...own.keys()].sort()).toEqual([...new Map(entries(english)).keys()].sort());
    for (const [path, original] of entries(english)) {
      for (const form of formsOf(own.get(path))) {
        expect(form.trim(), path).not.toBe("");
        expect(fixedParts(form), path).toEqual(fixedParts(original.other ?? original));
      }
    }
  });

  test("has just the plural forms that its counts select", () => {
    const rules = new Intl.PluralRules(tag);
    const needed = new Set(["other", ...Array.from({ length: 1000 }, (_, count) => rules.select(count))]);
    for (const [path, original] of entries(english)) {
      if (typeof original !== "string") expect(new Set(Object.keys(own.get(path))), path).toEqual(needed);
    }
  });

  test("a question offers an answer that agrees, and one that does not", () => {
    const [, yes, no] = /^\[(.)\/(.)\]$/.exec(strings.answers.choices.toLowerCase());
    const accepted = ["y", ...strings.answers.yes.split(" ")];
    expect(accepted).toContain(yes);
    expect(accepted).not.toContain(no);
    expect(accepted).not.toContain("");
  });
});

test("plurals, numbers and days follow the locale", () => {
  const words = new Map(languages).get("ru");
  expect([21, 3, 5000].map((count) => words.counted("turns", count))).toEqual(["21 ход", "3 хода", "5\u00a0000 ходов"]);
  expect(words.day(new Date(2027, 0, 1, 23).getTime(), new Date(2027, 0, 2, 1).getTime())).toBe("Вчера");
});
