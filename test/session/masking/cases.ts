// A case is a line in which «kind» stands for a made-up value, and ⏎ for a line break. The values are made at run time,
// so that no scanner takes these files for a leak.
import { readFileSync } from "node:fs";
import type { Random } from "../../../scripts/made-up/random";

const [LOWER, DIGITS] = ["abcdefghijklmnopqrstuvwxyz", "0123456789"];
const LETTERS = LOWER + LOWER.toUpperCase();
const WORDS = "horse battery staple orange velvet tiger marble winter falcon pepper garden rocket".split(" ");
const PLACE = /«(\w+)»/g;

export function readCases(path: string): string[] {
  const lines = readFileSync(path, "utf8").split("\n");
  return lines.filter((line) => line && !line.startsWith("## ")).map((line) => line.replaceAll("⏎", "\n"));
}

function makeValue(kind: string, random: Random): string {
  const chars = (count: number, alphabet: string) =>
    Array.from({ length: count }, () => random.pick([...alphabet])).join("");
  const words = (count: number) => Array.from({ length: count }, () => random.pick(WORDS));
  const oneOf = (...kinds: string[]) => makeValue(random.pick(kinds), random);
  const makers = {
    password: () => oneOf("mixed", "letters", "words", "digits", "hex"),
    mixed: () => oneOf("generated", "chosen"),
    key: () => oneOf("hex", "long", "base64"),
    generated: () => chars(4, LETTERS) + chars(1, DIGITS) + chars(5 + random.below(10), LETTERS + DIGITS),
    chosen: () => words(1)[0].replace(/./, (first) => first.toUpperCase()) + chars(2 + random.below(3), DIGITS),
    symbols: () => `${oneOf("generated")}${chars(2, "!#%^*@-_+")}${chars(3, LETTERS)}`,
    bracketed: () => `${chars(2, LETTERS)}7(${oneOf("mixed")}`,
    opened: () => random.pick([..."*#{&]"]) + oneOf("mixed"),

    letters: () => chars(12 + random.below(8), random.pick([LOWER, LETTERS])),
    words: () => words(2).join(""),
    phrase: () => words(4).join(" "),
    digits: () => `19${chars(6, DIGITS)}`,
    hex: () => chars(32, "0123456789abcdef"),
    long: () => chars(24 + random.below(40), LETTERS + DIGITS),
    base64: () => random.bytes(32).toString("base64"),
    uuid: () => random.uuid(),
  };
  return makers[kind]();
}

export function fillIn(line: string, random: Random): string {
  return line.replace(PLACE, (_, kind) => makeValue(kind, random));
}

export function withMasks(line: string): string {
  return line.replace(PLACE, "[redacted]");
}
