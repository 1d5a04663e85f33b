import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { currentPage, PAGE } from "../../scripts/commands-doc";
import { configSchema } from "../../src/platform/config-schema";
import { parseArguments } from "../../src/ui/cli/arguments";
import { commands } from "../../src/ui/cli/commands";

const ROOT = join(import.meta.dir, "../..");
const read = (path: string) => readFileSync(join(ROOT, path), "utf8");
const filesLike = (pattern: string) => [...new Bun.Glob(pattern).scanSync(ROOT)];
const pages = ["README.md", "CHANGELOG.md", ...filesLike("docs/**/*.md")];
const prose = (page: string) => read(page).replace(/^(`{3,})[\s\S]*?^\1$/gm, "");

function anchors(page: string) {
  return [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d -]/gu, "")
      .replaceAll(" ", "-"),
  );
}

test("docs/commands.md is what npm run docs:commands writes", async () => {
  expect(readFileSync(PAGE, "utf8")).toBe(await currentPage());
});

test("every link leads to a file, and to a heading in it", () => {
  const broken = pages.flatMap((page) =>
    [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(join(ROOT, target)) && (!anchor || anchors(target).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test("every example's options are those of its command", async () => {
  const lines = pages.flatMap((page) => [...read(page).matchAll(/^(?:\$ )?cw ([^#|>\n]*)/gm)].map(([, line]) => line));
  const examples = lines
    .map((line) => line.match(/"[^"]*"|\S+/g) ?? [])
    .filter(([word]) => commands.words().includes(word));
  expect(examples.length).toBeGreaterThan(100);
  for (const words of examples) {
    const entry = commands.find(words.slice(0, 2).join(" ")) ?? commands.find(words[0]);
    if (!entry) throw new Error(`there is no cw ${words.join(" ")}`);
    parseArguments(entry.name, await entry.load(), words.slice(entry.name.split(" ").length));
  }
});

test("docs/config.md names every setting, and every variable of cw's own that is read", () => {
  const settings = Object.entries(configSchema.shape).flatMap(([name, schema]) => {
    const { shape } = schema.unwrap();
    return shape ? Object.keys(shape).map((inner) => `${name}.${inner}`) : name;
  });
  const variables = filesLike("src/**/*.ts").flatMap(
    (file) => read(file).match(/(?<=env\.)(CW|CROSSWEAVE)_\w+/g) ?? [],
  );
  const page = read("docs/config.md");
  expect([...settings, ...variables].filter((name) => !new RegExp(`\`${name}\\b`).test(page))).toEqual([]);
});

test("the tree in docs/dev/architecture.md has the folders of src, two levels deep, and no others", () => {
  const foldersIn = (path: string) =>
    readdirSync(join(ROOT, path), { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => `${path}/${name}`);
  const folders = foldersIn("src").flatMap((layer) => [layer, ...foldersIn(layer)]);
  const path = ["src"];
  const drawn = [...read("docs/dev/architecture.md").matchAll(/^( {2}| {4})([\w-]+)\//gm)].map(([, indent, name]) => {
    path.splice(indent.length / 2, path.length, name);
    return path.join("/");
  });
  expect(drawn.sort()).toEqual(folders.sort());
});

test("the README links to every page", () => {
  const readme = read("README.md");
  expect(filesLike("docs/**/*.md").filter((page) => !readme.includes(`](${page.replaceAll("\\", "/")})`))).toEqual([]);
});

test("every page that the code names exists", () => {
  const files = ["biome.json", "build.mjs", ...filesLike("{src,scripts,bench,test/fixtures}/**/*.{ts,mjs}")];
  const missing = files.flatMap((file) =>
    (read(file).match(/(?<![\w/])docs\/[\w/-]+\.md/g) ?? [])
      .filter((page) => !existsSync(join(ROOT, page)))
      .map((page) => `${file}: ${page}`),
  );
  expect(missing).toEqual([]);
});
