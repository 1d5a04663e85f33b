// Writes docs/commands.md from what each command's --help says: npm run docs:commands
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type CommandEntry, GROUPS, homeOption, jsonOption, type Options, yesOption } from "../src/ui/cli/command";
import { commands } from "../src/ui/cli/commands";
import { filterOptions, limitOption } from "../src/ui/cli/filters";
import { DAILY, optionSyntax } from "../src/ui/cli/help";
import { code, table } from "./markdown";

export const PAGE = join(import.meta.dir, "../docs/commands.md");

const COMMON: Options = { ...filterOptions, ...limitOption, ...homeOption, ...jsonOption, ...yesOption };

const SECTIONS: [title: string, entries: CommandEntry[]][] = [
  ...GROUPS.map((title): [string, CommandEntry[]] => [title, commands.listed.filter(({ group }) => group === title)]),
  ["Run by cw itself", commands.all.filter(({ internal }) => internal)],
];

/** Help is plain text, apart from its backticks and its indented columns. */
function prose(text: string): string {
  return text.replace(/\n?(?:\n {2}.*)+|`[^`]*`|[*<]|\b_/g, (found) => {
    if (found.startsWith("\n")) return `\n\n\`\`\`${found.replace("\n\n", "\n")}\n\`\`\``;
    return found.length > 1 ? found : `\\${found}`;
  });
}

function optionTable(options: [string, Options[string]][]): string {
  return table(
    ["Option", "Effect"],
    options.map(([name, option]) => [code(optionSyntax(name, option)), prose(option.help)]),
  );
}

const link = ({ name }: CommandEntry): string => `[${name}](#cw-${name.replaceAll(" ", "-")})`;

/** Finds an earlier command whose help is the same but for its summary and examples, as `sessions` is for `full`. */
async function earlierTwin(entry: CommandEntry): Promise<CommandEntry | undefined> {
  const { usage, details, options } = await entry.load();
  if (!details) return undefined;
  for (const earlier of commands.all.slice(0, commands.all.indexOf(entry))) {
    const other = await earlier.load();
    if (Bun.deepEquals([usage, details, options], [other.usage, other.details, other.options])) return earlier;
  }
  return undefined;
}

async function describe(entry: CommandEntry): Promise<string> {
  const heading = `### cw ${entry.name}`;
  const summary = `${prose(entry.summary.replace(/^./, (first) => first.toUpperCase()))}.`;
  if (entry.summary.startsWith("the same as")) return `${heading}\n\n${summary}`;
  const twin = await earlierTwin(entry);
  if (twin) return `${heading}\n\n${summary} It is otherwise the same as ${link(twin)}.`;
  const { usage, details, options, examples } = await entry.load();
  const { common = [], own = [] } = Object.groupBy(Object.entries(options), ([name, option]) =>
    Bun.deepEquals(option, COMMON[name]) ? "common" : "own",
  );
  return [
    heading,
    usage && code(`cw ${entry.name} ${usage}`),
    [summary, details && prose(details)].filter(Boolean).join("\n"),
    own.length > 0 && optionTable(own),
    common.length > 0 &&
      `Common options: ${common.map(([name, { short }]) => code(short ? `-${short}` : `--${name}`)).join(", ")}.`,
    ["```sh", ...examples, "```"].join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export async function currentPage(): Promise<string> {
  const parts = [
    "# Commands",
    "This page is generated from the text of `cw COMMAND --help`.",
    table(
      ["Every day", "Means"],
      DAILY.flat().map(([typed, meaning]) => [code(typed), meaning]),
    ),
    SECTIONS.map(([title, entries]) => `- **${title}:** ${entries.map(link).join(", ")}`).join("\n"),
    "## Common options",
    "[Sessions](sessions.md) has the filters' values, the forms of a REF, the JSON and the exit codes.",
    optionTable(Object.entries(COMMON)),
  ];
  for (const [title, entries] of SECTIONS) parts.push(`## ${title}`, ...(await Promise.all(entries.map(describe))));
  return `${parts.join("\n\n")}\n`;
}

if (import.meta.main) writeFileSync(PAGE, await currentPage());
