// The command line speaks to the user in their own language, and asks its questions, through this module.
import { CwError, UsageError } from "../../platform/errors";
import { bareHost } from "../../platform/host";
import { isTerminal } from "../../platform/terminal";
import type { Strings } from "../i18n/catalogues/en";
import { loadWording } from "../i18n/choose";
import { CATALOGUES, languageNamed } from "../i18n/languages";
import type { Values, Wording } from "../i18n/wording";
import { warn } from "./output";

let loaded: Promise<Wording> | undefined;

function load(): Promise<Wording> {
  const host = bareHost();
  const asked = host.env.CW_LANG;
  if (asked && !languageNamed(asked))
    warn(`ignoring CW_LANG="${asked}": it takes ${Object.keys(CATALOGUES).join(", ")}`);
  return loadWording(host);
}

export function userWords(): Promise<Wording> {
  loaded ??= load();
  return loaded;
}

/** Gives a question for `confirm`. One that has plural forms takes a `count`. */
export async function question(name: keyof Strings["questions"], values: Values = {}): Promise<string> {
  const words = await userWords();
  const text = words.strings.questions[name];
  return typeof text === "string" ? words.fill(text, values) : words.count(text, Number(values.count), values);
}

/** Reads one line from the terminal. Ctrl-C and Ctrl-D give an empty one. */
export async function askLine(question: string): Promise<string> {
  const { createInterface } = await import("node:readline/promises");
  const input = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return (await input.question(question)).trim();
  } catch {
    return "";
  } finally {
    input.close();
  }
}

/** Asks a yes-or-no question whose default is no. `yes` is the -y flag, which stands in for a terminal. */
export async function confirm(question: string, yes: boolean | undefined): Promise<boolean> {
  if (yes) return true;
  if (!isTerminal(0)) throw new UsageError(`there is no terminal to ask "${question}"`, "pass -y to agree");
  const { answers } = (await userWords()).strings;
  // An input method for Chinese or Japanese may type a full-width y.
  const answer = (await askLine(`${question} ${answers.choices} `)).normalize("NFKC").toLowerCase();
  return ["y", "yes", ...answers.yes.split(" ")].includes(answer);
}

/** Works like `confirm`, for a command that ends when the answer is no. */
export async function confirmOrStop(
  question: string,
  yes: boolean | undefined,
  refusal = "nothing was changed",
): Promise<void> {
  if (!(await confirm(question, yes))) throw new CwError(refusal);
}
