import { expect, test } from "bun:test";
import { writeDemoHome } from "../../../scripts/made-up/demo-home";
import { TempHome } from "../../support/home";
import { TerminalRun } from "../../support/terminal";
import { languages } from "./support";

const inLanguage = (CW_LANG: string, env = {}) => ({ env: { CW_LANG, ...env } });

// The ages show that the trimmed binary still has each language's ICU data.
test.each([
  ["en", "TITLE", /3h ago/],
  ["de", "TITEL", /vor 3 Std/],
  ["es", "TÍTULO", /hace 3 h/],
  ["fr", "TITRE", /il y a 3\sh/],
  ["ja", "タイトル", /3 ?時間前/],
  ["ko", "제목", /3시간 전/],
  ["pt", "TÍTULO", /há 3 h/],
  ["ru", "НАЗВАНИЕ", /3 ч\.? назад/],
  ["tr", "BAŞLIK", /3 sa\. önce/],
  ["zh_CN", "标题", /3小时前/],
  ["zh_TW", "標題", /3 小時前/],
])("the listing in %s has its headings and ages, and lines up in 80 columns", async (tag, title, age) => {
  using home = new TempHome();
  home.session("claude", { start: Date.now() - 3.5 * 3600e3, steps: [{ user: `Fix ${"the lock ".repeat(20)}` }] });
  const { stdout } = await home.run([], { env: { LANG: `${tag}.UTF-8`, COLUMNS: "80" } });
  const [named, row] = stdout.split("\n");
  const [, header] = /^(.*) \(.*~.*\)$/.exec(named);
  expect(row).toMatch(age);
  expect(header).toEndWith(title);
  expect(Bun.stringWidth(header.split(title)[0])).toBe(Bun.stringWidth(row.split("Fix")[0]));
  expect(Bun.stringWidth(row)).toBeLessThanOrEqual(80);
});

test("the binary writes dates and plurals in every language as the full runtime does", async () => {
  using home = new TempHome();
  const { id } = home.session("claude", { start: Date.UTC(2026, 2, 5, 14), steps: [{ user: "Fix the lock" }] });
  for (const [tag, words] of languages) {
    const { stdout } = await home.run(["show", id, "--html"], inLanguage(tag));
    const date = new Date(Date.UTC(2026, 2, 5)).toLocaleDateString(tag, { dateStyle: "medium", timeZone: "UTC" });
    for (const text of [`<html lang="${tag}">`, date, `>${words.counted("turns", 1)}<`]) expect(stdout).toContain(text);
  }
});

test("corrections, marks and empty messages are translated", async () => {
  using home = new TempHome();
  const german = (...args: string[]) => home.run(args, inLanguage("de"));
  expect((await german()).stderr).toStartWith("Noch keine Sitzungen.");
  home.session("claude", "Fix the lock");
  home.session("codex", { steps: [] });
  expect((await german("search", "lcok")).stderr).toContain("„lock“ statt „lcok“");
  expect((await german("search", "nowhere")).stderr).toBe("Keine Sitzung passt.\n");
  expect((await german("sessions", "--all")).stdout).toContain("[leer]");
});

test("a transcript is translated on screen, while JSON and Markdown never change", async () => {
  using home = new TempHome();
  writeDemoHome(home.dir);
  const { id } = home.session("claude", { steps: [{ user: "Fix it" }, { run: "make", output: "x".repeat(1600) }] });
  const onScreen = { CROSSWEAVE_COLOR: "always" };
  const { stdout } = await home.run(["show", id], inLanguage("ru", onScreen));
  for (const text of ["Пользователь", "Вызов инструмента: Bash", "[пропущено 1\u00a0000 символов]"])
    expect(stdout).toContain(text);

  for (const [args, env] of [
    [["sessions", "--all", "--json"], onScreen],
    [["search", "the", "--json"], onScreen],
    [["show", id, "--json"], onScreen],
    [["show", id], {}],
    [["show", id, "--outline"], {}],
  ]) {
    const english = await home.run(args, inLanguage("en", env));
    expect(english.code).toBe(0);
    expect((await home.run(args, inLanguage("ru", env))).stdout).toBe(english.stdout);
  }
});

test("a language that cw does not speak is named, and the locale's is used", async () => {
  using home = new TempHome();
  const { stderr } = await home.run([], inLanguage("it", { LANG: "fr_FR.UTF-8" }));
  expect(stderr).toMatch(/^cw: ignoring CW_LANG="it": it takes en, de, .*\nAucune session/);
});

test.skipIf(process.platform === "win32").each([
  ["de", "Ja", true],
  ["de", "yes", true],
  ["ru", "Д", true],
  ["ru", "н", false],
  ["zh-Hans", "是", true],
  ["zh-Hans", "不是", false],
  ["ja", "ｙ", true],
  ["tr", "", false],
  ["en", "ja", false],
])("asked in %s, the answer %j agrees: %p", async (tag, answer, agrees) => {
  using home = new TempHome();
  const { id, path } = home.session("claude", "Fix the lock");
  const words = new Map(languages).get(tag);
  using run = new TerminalRun(home, ["delete", id], inLanguage(tag));
  await run.waitFor(`${words.count(words.strings.questions.trash, 1)} ${words.strings.answers.choices}`);
  run.type(`${answer}\r`);
  expect(await run.child.exited).toBe(agrees ? 0 : 1);
  expect(home.exists(path)).toBe(!agrees);
});
