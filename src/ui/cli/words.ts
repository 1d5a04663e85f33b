import { bareHost } from "../../platform/host";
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

/** The language of whoever ran cw. */
export function userWords(): Promise<Wording> {
  loaded ??= load();
  return loaded;
}

/** A question for `confirm`. One that has plural forms takes a `count`. */
export async function question(name: keyof Strings["questions"], values: Values = {}): Promise<string> {
  const words = await userWords();
  const text = words.strings.questions[name];
  return typeof text === "string" ? words.fill(text, values) : words.count(text, Number(values.count), values);
}
