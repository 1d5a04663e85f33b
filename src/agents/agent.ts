import type { Host } from "../platform/host";
import type { Launch } from "../platform/process";
import type { Session, Source } from "../session/model";
import type { InjectedText } from "../session/prompts";
import type { Transcript } from "../session/transcript";
import type { Integration } from "./kit/integration";
import type { JudgeCall, JudgePlan } from "./kit/judging";
import type { StoreScan } from "./kit/scan";
import type { Move } from "./kit/write";

/** The flags that mean the same for every agent. */
export interface LaunchFlags {
  print: boolean;
  continue: boolean;
  model?: string;
  addDirs: string[];
  yolo: boolean;
  /** Start without the project's notes. */
  noContext?: boolean;
  /** Every other word and flag, in the order typed. */
  rest: string[];
  /** How much of `rest` came before -p. */
  printAt: number;
}

export interface LaunchPlan extends Launch {
  /** Must succeed first: a prompt run in print mode, for an agent whose screen takes none. */
  before?: Launch;
  /** A desktop app: started, not waited for. */
  detached?: boolean;
  /** One line for the user about what is being opened. */
  notice?: string;
  /** Given what a failed run wrote to stderr, throws the explanation if it knows one. */
  explainFailure?(stderr: string): void;
}

export interface Updater {
  argv: string[];
  /** Further attempts after a failure. */
  retries: number;
  /** For an updater that can exit 0 after a failed download. */
  failed?(output: string): boolean;
}

/** A conversation to be written as a native session. */
export interface NewSession {
  root: string;
  cwd: string;
  title: string;
  /** Plain text that alternates, from a user message to an assistant one. Times are epoch milliseconds. */
  messages: { role: "user" | "assistant"; text: string; time: number }[];
  /** The id to use, when a deleted session is being rebuilt. A writer that cannot choose ids ignores it. */
  id?: string;
}

/** Takes a session out of a store that is not files of its own, by way of an export that can bring it back. */
export interface Remover {
  /** Writes all that `restore` needs to `file`, changing nothing in the store. */
  export(source: Source, file: string, host: Host): Promise<void>;
  remove(source: Source, host: Host): Promise<void>;
  restore(source: Source, file: string, cwd: string, host: Host): Promise<void>;
}

/** A way of storing sessions: an agent's own, or one in formats/ that several agents share. */
export interface Format {
  /**
   * How often its reader's results have changed since 0.1.0. Add one with each such change, and cw reads again the
   * sessions of every agent that uses the format, and no others.
   */
  revision?: number;
  /** These rules apply to its prompts, together with those of the shared formats. */
  injected?: InjectedText;
  /** The shared formats that its reader is built on. A test holds this list against the reader's imports. */
  formats?: Format[];
}

/**
 * All that cw knows of one agent. The optional members are its abilities: refusals, `doctor` and the support table
 * derive from which are there.
 */
export interface Agent extends Format {
  /** What users type, and the `tool` of its sessions. */
  name: string;
  label: string;
  /** Whether the format was checked against the real program or read from its documentation. */
  support: "verified" | "documented";
  /** The command that starts it. */
  program?: string;
  /** Its sessions are left out of a listing that does not name it, because another command lists them. */
  unlisted?: boolean;
  /** Its store is in cw's own data folder, so forgetting a session erases its file too. */
  storedByCw?: boolean;

  /** Where its stores are when no variable moves them, whether or not they exist. */
  roots(host: Host): string[];
  /** The agent's own variable that names a root in their place. A session resumes with it set to the session's root. */
  rootVariable?: string;
  /**
   * Further folders of the store at its first root, for an agent whose clients each keep their own. They are in
   * `scan.folders`, and a session that is in several is listed once.
   */
  extraFolders?(host: Host): string[];
  /** Roots that another program makes for it, which are looked in whatever `rootVariable` says. */
  hostedRoots?(host: Host): string[];
  /** For an agent with no central store: each project directory that cw finds this file in is a root. */
  projectFile?: string;
  /** The folder under a root where JSON Lines files are transcripts. `doctor` looks there when no session is found. */
  transcriptFolder?: string;
  /** Adds each session under `scan.root`, without reading transcripts. */
  discover(scan: StoreScan): void;
  /** The one reader of its format. It throws when the session cannot be read at all. */
  read(source: Source, out: Transcript): Promise<void>;
  /**
   * Gives the id of the session that started a subagent's run, reading as little as it can. It is for runs that the
   * agent stores like any other session, which therefore have no `source.parent`.
   */
  parentOf?(source: Source): Promise<string | undefined>;
  /** Files in the store that hold tool output too large for the transcript. */
  sideFiles?(source: Source): string[];
  /** Days after which the agent deletes an idle session. */
  retentionDays?(root: string): number;

  launch?(flags: LaunchFlags, host: Host): LaunchPlan | Promise<LaunchPlan>;
  /** The caller adds the session's directory and root. `prompt` is empty when there is none. */
  resume?(session: Session, prompt: string, host: Host): LaunchPlan | Promise<LaunchPlan>;
  /** Arguments that open the agent's own session picker. */
  picker?: string[];
  update?: Updater;
  /** Where it keeps its MCP servers, hooks, skills and instructions, for `cw setup`. */
  integration?(host: Host): Integration;
  /** Arguments that add `text` to a new session's system prompt; none when `rest` sets one of its own. */
  instructions?(text: string, rest: string[], host: Host): string[];
  /** Only for an agent that can be run without any tool. */
  judge?(call: JudgeCall): JudgePlan | Promise<JudgePlan>;

  /** Writes a session that the agent can resume, all or nothing, and gives its id. */
  write?(session: NewSession, host: Host): string | Promise<string>;
  /**
   * Starts a new session on a prompt: the way in for an agent with no writer. A `headless` plan runs the prompt and
   * exits, and the session that it saved is then resumed.
   */
  seed?(prompt: string, host: Host): LaunchPlan & { headless?: boolean };
  /** Sets the name that the agent's own picker shows, leaving the session's age alone. */
  rename?(source: Source, title: string, host: Host): void | Promise<void>;
  /** `rename` works through the agent's own program; without that on PATH, cw keeps the name itself. */
  renameRunsProgram?: boolean;
  /** Every file and folder that is the session's alone, its transcript first, whether or not each exists. */
  files?(source: Source): string[];
  remover?: Remover;
  /** The ids of other sessions that cannot be resumed without this one's files. */
  dependents?(source: Source): Promise<string[]>;
  /** The other way round: the ids in the names of other sessions' files that this one cannot be resumed without. */
  bases?(source: Source): Promise<string[]>;
  /** Copies a session's own records to a new session in `cwd`, and gives its id. */
  migrate?(source: Source, move: Move, host: Host): Promise<string>;
  /** The ids of the sessions that the agent's own markers say are open now. */
  running?(root: string): string[];
}
