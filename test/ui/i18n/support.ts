import { wordingOf } from "../../../src/ui/i18n/choose";
import { CATALOGUES } from "../../../src/ui/i18n/languages";

/** Each language's tag, and its words. */
export const languages = await Promise.all(
  Object.keys(CATALOGUES).map(async (tag) => [tag, await wordingOf({ catalogue: tag, locale: tag })] as const),
);
