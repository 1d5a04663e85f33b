import { cac } from "cac";
import { alignColumns } from "../display/columns";
import { type Command, type CommandEntry, GROUPS, type Option } from "./command";
import { commands } from "./commands";
import { print } from "./output";

export const SHORTHANDS: [typed: string, meaning: string][] = [
  ["cw", "your recent sessions, from every agent"],
  ["cw search TEXT", "find a session by what was said or run in it"],
  ["cw REF [words]", "resume one: REF is a row of the last listing, or an id prefix"],
  ["cw REF TOOL", "carry it into another agent"],
  ["cw TOOL [flags]", "start an agent: -p, -c, -m MODEL, --add-dir DIR, -y"],
];

/** `NAMES_WIDTH` is what an 80-column screen leaves beside the group names. */
const NAMES_WIDTH = 66;

export function printOverview(): void {
  const groups = GROUPS.flatMap((group) => {
    const names = commands.words(commands.listed.filter((entry) => entry.group === group)).join(", ");
    const lines = names ? Bun.wrapAnsi(names, NAMES_WIDTH).split("\n") : [];
    return lines.map((line, at) => [at === 0 ? `  ${group}` : "", line]);
  });
  print(
    [
      "cw finds any conversation you had with a coding agent, and puts you back in it.",
      alignColumns(SHORTHANDS.map(([typed, meaning]) => [`  ${typed}`, meaning])),
      alignColumns(groups),
      "cw COMMAND --help has options and examples.",
    ].join("\n\n"),
  );
}

function subcommandList(name: string): string {
  return alignColumns(commands.subcommandsOf(name).map((entry) => [`  cw ${entry.name}`, entry.summary]));
}

export function printSubcommands(name: string): void {
  print(`${subcommandList(name)}\n\ncw ${name} COMMAND --help has options and examples.`);
}

export function optionSyntax(name: string, { short, value, optionalDirectory }: Option): string {
  const placeholder = optionalDirectory ? ` [${value}]` : ` <${value}>`;
  return `${short ? `-${short}, ` : ""}--${name}${value ? placeholder : ""}`;
}

export function printCommandHelp(entry: CommandEntry, command: Command): void {
  const program = cac("cw");
  const described = program.command(entry.name).usage(`${entry.name} ${command.usage ?? ""}`.trimEnd());
  for (const [name, option] of Object.entries(command.options))
    described.option(optionSyntax(name, option), option.help);
  for (const example of command.examples) described.example(`  ${example}`);
  program.help(([, ...sections]) => [
    { body: [`cw ${entry.name}: ${entry.summary}`, command.details].filter(Boolean).join("\n\n") },
    // cac takes a `--no-x` switch for the negation of an `x` that is on by default.
    ...sections.map((section) => ({ ...section, body: section.body.replace(/ (\(default: true\))?$/gm, "") })),
    ...(commands.subcommandsOf(entry.name).length > 0 ? [{ title: "Commands", body: subcommandList(entry.name) }] : []),
  ]);
  described.outputHelp();
}
