import { cac } from "cac";
import { alignColumns, padEnd, widest } from "../display/columns";
import { type Command, type CommandEntry, GROUPS, type Option } from "./command";
import { commands } from "./commands";
import { print } from "./output";

/** These are the commands of every day, in groups that together fit one screen. */
export const DAILY: [typed: string, meaning: string][][] = [
  [
    ["cw", "your recent sessions, from every agent"],
    ["cw .", "those of this project"],
    ["cw search TEXT", "find a session by what was said or run in it"],
    ["cw show REF", "read one: REF is a row of the last listing, or an id prefix"],
    ["cw ui, cw web", "browse and search, in the terminal or in a browser"],
  ],
  [
    ["cw REF [words]", "resume a session, with a next prompt if you like"],
    ["cw REF TOOL", "carry it into another agent"],
    ["cw last", "resume this project's newest session"],
    ["cw TOOL [flags]", "start an agent: -p, -c, -m MODEL, --add-dir DIR, -y"],
    ["cw work new NAME", "start a task in a worktree of its own"],
  ],
  [
    ["cw rename REF", "give a session a better title; cw pin keeps it at the top"],
    ["cw delete REF", "move it to the trash; cw restore brings it back"],
    ["cw stats", "see what your sessions cost"],
    ["cw setup", "let your agents search your sessions"],
    ["cw doctor", "find out why a session is missing"],
  ],
];

export function printOverview(): void {
  const width = widest(DAILY.flat().map(([typed]) => typed));
  print(
    [
      "cw finds any conversation you had with a coding agent, and puts you back in it.",
      ...DAILY.map((rows) => rows.map(([typed, meaning]) => `  ${padEnd(typed, width)}  ${meaning}`).join("\n")),
      "cw help --all lists every command. cw COMMAND --help has options and examples.",
    ].join("\n\n"),
  );
}

export function printEveryCommand(): void {
  const groups = GROUPS.map((group) => {
    const entries = commands.listed.filter((entry) => entry.group === group);
    return `${group}\n${alignColumns(entries.map(({ name, summary }) => [`  ${name}`, summary]))}`;
  });
  print([...groups, "cw COMMAND --help has options and examples."].join("\n\n"));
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
