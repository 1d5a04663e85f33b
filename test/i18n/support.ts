import { wordingOf } from "../../src/i18n/choose";
import { CATALOGUES } from "../../src/i18n/languages";

/** Each language's tag, and its words. */
export const languages = await Promise.all(
  Object.keys(CATALOGUES).map(async (tag) => [tag, await wordingOf({ catalogue: tag, locale: tag })] as const),
);
