import type { Host } from "../../platform/host";

export interface Option {
  help: string;
  /** `value` is the value's name in help, such as DIR. An option without one is a switch. */
  value?: string;
  short?: string;
  multiple?: true;
  /** The value is a directory that may be left out, meaning the current one. */
  optionalDirectory?: true;
  /** Such a value may also be a name. */
  takesName?: true;
  /** The option is read after the last word of an unquoted prompt too, where any other is a part of the prompt. */
  followsPrompt?: true;
}

export type Options = Record<string, Option>;

type ValueOf<O extends Option> = O extends { multiple: true }
  ? string[]
  : O extends { value: string }
    ? string
    : boolean;

export type Flags<O extends Options> = { [Name in keyof O]?: ValueOf<O[Name]> };

export interface Invocation<O extends Options> {
  host: Host;
  flags: Flags<O>;
  words: string[];
  /** For a command that takes a prompt, these are the flags after `--`, which are the agent's own. */
  passed: string[];
}

/** The router lends this to a command, which cannot import the table that loads it. */
export interface Router {
  commands: CommandTable;
  /** These are the command's arguments as they were typed. */
  args: string[];
  run(args: string[]): Promise<number>;
}

export interface Command<O extends Options = Options> {
  /** `usage` is what follows the command's name, such as `REF [words]`. A command without it takes no words. */
  usage?: string;
  details?: string;
  options: O;
  examples: [string, ...string[]];
  /** A command whose words end with a prompt says how many of them come before it. */
  promptAt?(words: string[]): number;
  /** Runs on default settings without reading the config file, which may be what is broken. */
  ignoresConfig?: true;
  /**
   * An agent runs this command, and would take exit code 2 to forbid the turn. So a failure is only reported, and exits
   * 0.
   */
  isHook?: true;
  /** The user is taking cw away, so the background process is not started afterwards. */
  leavesNoProcess?: true;
  /** The command's --tool chooses agents in this home, not sessions, so it takes no --home. */
  ownHomeOnly?: true;
  /** Gives the exit code, or nothing for 0. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a callback that returns nothing has the type void
  run(invocation: Invocation<O>, router: Router): Promise<number | void>;
}

/** The router acts on --home, so a command finds the homes in its host's config. */
export const homeOption = {
  home: {
    value: "DIR",
    multiple: true,
    help: "also look in this home folder; repeat it for several",
    followsPrompt: true,
  },
} as const;

export function takesReference({ usage = "" }: Pick<Command, "usage">): boolean {
  return /\bREF\b/.test(usage);
}

/** A command that names a session, or chooses sessions by tool, is given --home. */
export function defineCommand<const O extends Options>(command: Command<O>): Command<O> {
  const findsSessions = takesReference(command) || (command.options.tool?.multiple && !command.ownHomeOnly);
  return findsSessions ? { ...command, options: { ...command.options, ...homeOption } } : command;
}

export const GROUPS = [
  "Find",
  "Continue",
  "Tidy",
  "Remember",
  "For agents",
  "Machines",
  "Worktrees",
  "Upkeep",
] as const;

/** A `CommandEntry` is a line of the command table. The command itself loads only when it is run or described. */
export interface CommandEntry {
  /** A name is one word, or two for a subcommand: `alias add`. */
  name: string;
  group: (typeof GROUPS)[number];
  summary: string;
  /** `cw REF name` means `cw name REF`. A name that often opens a prompt means that only if it stands alone. */
  followsReference?: true | "alone";
  /** cw or its installers run this command, so lists of commands and completions leave it out. */
  internal?: true;
  load(): Promise<Command>;
}

export class CommandTable {
  /** These are the commands that people type. */
  readonly listed: CommandEntry[];

  /** `bare` is what `cw` runs when no command is named. */
  constructor(
    readonly all: CommandEntry[],
    readonly bare: CommandEntry,
  ) {
    this.listed = all.filter((entry) => !entry.internal);
  }

  find(name: string): CommandEntry | undefined {
    return this.all.find((entry) => entry.name === name);
  }

  subcommandsOf(name: string): CommandEntry[] {
    return this.listed.filter((entry) => entry.name.startsWith(`${name} `));
  }

  /** Gives the first word of each command, once. */
  words(entries: CommandEntry[] = this.listed): string[] {
    return [...new Set(entries.map((entry) => entry.name.split(" ")[0] as string))];
  }
}

export const jsonOption = { json: { help: "print JSON" } } as const;
export const yesOption = { yes: { short: "y", help: "do not ask" } } as const;

export const judgeOption = {
  judge: { value: "NAME", help: "the agent to ask, in place of the config's judges" },
} as const;

export const vaultOption = {
  vault: { value: "DIR", help: "the folder of notes, in place of CW_VAULT or the config's" },
} as const;

/** A word with no digit, dash or underscore is more likely a command or a word to search for than the start of an id. */
export function looksLikeReference(word: string): boolean {
  return /^\w[\w.:-]*$/.test(word) && /[\d_-]|^[a-f]{8,}$/.test(word);
}
