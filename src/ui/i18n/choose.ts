// This finds out which language the user wants.
import type { Host } from "../../platform/host";
import { CATALOGUES, type Choice, languageNamed } from "./languages";
import { Wording } from "./wording";

export const ENGLISH: Choice = { catalogue: "en", locale: "en" };

/** Gives the languages set in the system's own settings, best first. */
async function systemLanguages(host: Host): Promise<string[]> {
  // Bun's default locale is the user's on Windows. Elsewhere it is en-US whatever the settings say.
  if (host.platform === "win32") return [new Intl.PluralRules().resolvedOptions().locale];
  if (host.platform !== "darwin") return [];
  const { findProgram, spawnOptions } = await import("../../platform/process");
  if (!findProgram(host, "defaults")) return [];
  const { stdout } = Bun.spawnSync(spawnOptions(host, { argv: ["defaults", "read", "-g", "AppleLanguages"] }));
  return stdout.toString().match(/[\w-]+/g) ?? [];
}

/** As in gettext, LANGUAGE is a list that comes before the locale, unless that is plain C. */
async function preferredLanguages(host: Host): Promise<string[]> {
  const { LC_ALL, LC_MESSAGES, LANG, LANGUAGE } = host.env;
  const locale = LC_ALL || LC_MESSAGES || LANG;
  // cw writes UTF-8, of which a terminal set to GBK or KOI8-R can show only the English.
  if (locale && /^(C|POSIX)$|\.(?!utf-?8)/i.test(locale)) return [];
  return [...(LANGUAGE?.split(":") ?? []), ...(locale ? [locale] : await systemLanguages(host))];
}

export async function chooseLanguage(host: Host): Promise<Choice> {
  const asked = languageNamed(host.env.CW_LANG ?? "");
  return asked ?? (await preferredLanguages(host)).map(languageNamed).find(Boolean) ?? ENGLISH;
}

export async function wordingOf({ catalogue, locale }: Choice): Promise<Wording> {
  return new Wording({ locale, strings: (await CATALOGUES[catalogue]()).strings });
}

export async function loadWording(host: Host): Promise<Wording> {
  return wordingOf(await chooseLanguage(host));
}
