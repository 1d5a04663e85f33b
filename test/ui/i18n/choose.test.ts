import { expect, test } from "bun:test";
import { chooseLanguage } from "../../../src/ui/i18n/choose";
import { TempHome } from "../../support/home";

test.each([
  [{}, "en"],
  [{ LANG: "C.UTF-8" }, "en"],
  [{ LANG: "it_IT.UTF-8" }, "en"],
  [{ LANG: "kok_IN.UTF-8" }, "en"],
  [{ LANG: "en_GB.UTF-8" }, "en-GB"],
  [{ LANG: "de_DE.utf8@euro" }, "de-DE"],
  [{ LANG: "ru_RU" }, "ru-RU"],
  [{ LANG: "zh_CN.UTF-8" }, "zh-Hans-CN"],
  [{ LANG: "zh_TW.UTF-8" }, "zh-Hant-TW"],
  [{ LANG: "zh_HK.UTF-8" }, "zh-Hant-HK"],
  [{ LANG: "zh_CN.GBK" }, "en"],
  [{ LANG: "de_DE.UTF-8", LC_MESSAGES: "fr_FR.UTF-8" }, "fr-FR"],
  [{ LANG: "de_DE.UTF-8", LC_MESSAGES: "fr_FR.UTF-8", LC_ALL: "ja_JP.UTF-8" }, "ja-JP"],
  [{ LANG: "de_DE.UTF-8", LC_ALL: "" }, "de-DE"],
  [{ LANG: "de_DE.UTF-8", LC_ALL: "C", LANGUAGE: "de" }, "en"],
  [{ LANG: "de_DE.UTF-8", LANGUAGE: "gl:pt_PT:es" }, "pt-PT"],
  [{ LANGUAGE: "tr" }, "tr"],
  [{ LC_ALL: "C", CW_LANG: "KO" }, "ko"],
  [{ LANG: "ru_RU.UTF-8", CW_LANG: "en" }, "en"],
  [{ LANG: "ru_RU.UTF-8", CW_LANG: "constructor" }, "ru-RU"],
  [{ CW_LANG: "zh" }, "zh-Hans"],
  [{ CW_LANG: "zh-Hans-HK" }, "zh-Hans-HK"],
  [{ CW_LANG: "es-419" }, "es-419"],
])("%j gives %s", async (env, locale) => {
  expect((await chooseLanguage({ env, platform: "linux" })).locale).toBe(locale);
});

test("macOS is asked for its languages only when no variable names a locale", async () => {
  using home = new TempHome();
  home.fakeProgram("defaults", `console.log('(\\n    "it-IT",\\n    "zh-Hant-TW",\\n    en\\n)')`);
  const on = async (env) => (await chooseLanguage({ ...home.host, platform: "darwin", env })).locale;
  expect(await on({ ...home.env, LANG: "fr_FR.UTF-8" })).toBe("fr-FR");
  expect(home.calls("defaults")).toEqual([]);
  expect(await on({ ...home.env, LANG: undefined })).toBe("zh-Hant-TW");
  expect(home.calls("defaults")[0].args).toEqual(["read", "-g", "AppleLanguages"]);
});
