import type { Strings } from "./catalogues/en";

/** This names every language by its BCP 47 tag. Only the chosen one's catalogue is ever loaded. */
export const CATALOGUES = {
  en: () => import("./catalogues/en"),
  de: () => import("./catalogues/de"),
  es: () => import("./catalogues/es"),
  fr: () => import("./catalogues/fr"),
  ja: () => import("./catalogues/ja"),
  ko: () => import("./catalogues/ko"),
  pt: () => import("./catalogues/pt"),
  ru: () => import("./catalogues/ru"),
  tr: () => import("./catalogues/tr"),
  "zh-Hans": () => import("./catalogues/zh-Hans"),
  "zh-Hant": () => import("./catalogues/zh-Hant"),
} satisfies Record<string, () => Promise<{ strings: Strings }>>;

export interface Choice {
  catalogue: keyof typeof CATALOGUES;
  /** The locale that `Intl` is given keeps the region, so that en-GB and pt-PT get their own dates. */
  locale: string;
}

const TRADITIONAL_REGIONS = ["TW", "HK", "MO"];

/** Reads a POSIX locale such as `zh_TW.UTF-8`, or a tag such as `zh-Hant-TW`. Undefined when cw does not speak it. */
export function languageNamed(name: string): Choice | undefined {
  const [, language = "", script, region] =
    /^([a-z]{2})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?(?:$|[-_.@])/.exec(name.trim().toLowerCase()) ?? [];
  const country = region?.toUpperCase() ?? "";
  const traditional = script ? script === "hant" : TRADITIONAL_REGIONS.includes(country);
  const tag = language === "zh" ? `zh-Han${traditional ? "t" : "s"}` : language;
  if (!(tag in CATALOGUES)) return undefined;
  return { catalogue: tag as Choice["catalogue"], locale: country ? `${tag}-${country}` : tag };
}
