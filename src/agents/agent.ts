import type { Host } from "../platform/host";
import type { Launch } from "../platform/process";
import type { Session, Source } from "../session/model";
import type { InjectedText } from "../session/prompts";
import type { Transcript } from "../session/transcript";
import type { History, Traces } from "./kit/history";
import type { Integration } from "./kit/integration";
import type { JudgeCall, JudgePlan } from "./kit/judging";
import type { MarkerFinder } from "./kit/pid-markers";
import type { StoreScan } from "./kit/scan";
import type { Move, NewMessage } from "./kit/write";

/** These flags mean the same for every agent. */
export interface SharedFlags {
  print: boolean;
  model?: string;
  addDirs: string[];
  yolo: boolean;
}

/** A `Start` is how the user wants a session resumed, or a handoff begun. */
export interface Start extends SharedFlags {
  /** The prompt is empty when there is none. */
  prompt: string;
  /** These are the agent's own arguments. */
  own: string[];
}

export interface LaunchFlags extends SharedFlags {
  continue: boolean;
  /** The agent starts without the project's notes. */
  noContext?: boolean;
  /** The rest is every other word and flag, in the order typed. */
  rest: string[];
  /** This many words of `rest` came before -p. */
  printAt: number;
}

export interface LaunchPlan extends Launch {
  /** This run must succeed first. It sends a prompt in print mode, for an agent whose screen takes none. */
  before?: Launch;
  /** The plan opens this session, which cw notes as it hands over the terminal. */
  opens?: Pick<Session, "tool" | "root" | "id">;
  /** The plan sends `words` with every tool approved. Unless the user agrees, only `screen` runs, and they type them. */
  approvesAll?: { words: string; screen: string[] };
  /** A desktop app is started and not waited for. */
  detached?: boolean;
  /** The notice tells the user, in one line, what is being opened. */
  notice?: string;
  /** This member is given a failed run's stderr, and throws the explanation if it knows one. */
  explainFailure?(stderr: string): void;
}

/** These members bring a session back on the model and in the permission mode that it last had. */
export interface Settings {
  /** The agent does so by itself, for a session that it has run. */
  remembered: boolean;
  /** This is the one mode that the agent does not take up again. */
  forgottenMode?: string;
  /** Gives what the model flag takes for a recorded model, or nothing if cw cannot or should not choose it. */
  model(recorded: string, root: string, host: Host): string | undefined;
  /** Gives the arguments that set a recorded mode. A mode that checks nothing has none, since only the user may ask for it. */
  mode?(recorded: string): string[] | undefined;
  /** The agent changes no file in these modes. */
  readOnly?: RegExp;
  /** Any of these among the user's own arguments chooses the mode. */
  modeFlags?: RegExp;
}

export interface Updater {
  argv: string[];
  retries: number;
  /** Some updaters can exit 0 after a failed download, which only their output shows. */
  failed?(output: string): boolean;
}

export interface NewSession {
  root: string;
  cwd: string;
  title: string;
  /** The messages alternate, from a user's to an assistant's. */
  messages: NewMessage[];
  /** An id is given when a deleted session is being rebuilt. A writer that cannot choose ids ignores it. */
  id?: string;
  /** The deleted session's transcript had this path, in a home that may have moved since. */
  formerPath?: string;
}

/** A remover takes a session out of a shared store, by way of an export that can bring it back. */
export interface Remover {
  /** `export` writes all that `restore` needs to `file`, changing nothing in the store. */
  export(source: Source, file: string, host: Host): Promise<void>;
  remove(source: Source, host: Host): Promise<void>;
  restore(source: Source, file: string, cwd: string, host: Host): Promise<void>;
}

/** An agent that keeps each session in files of its own says here how cw copies them and puts them back. */
export interface Originals {
  /**
   * These files make up the session, apart from its transcript and its subagent runs. Some may not exist. There is no
   * list for a session that could not be resumed from its own files alone.
   */
  files(source: Source): string[] | undefined | Promise<string[] | undefined>;
  /** The agent never deletes a session, and its files compress badly, so the archive has them only on request. */
  onRequest?: boolean;
  /** The files at `staged` are about to be put back at `target`. This does whatever else the agent needs to find them. */
  prepare?(staged: Source, target: Source, session: Pick<Session, "cwd" | "updated">, host: Host): void;
}

/** A format is a way of storing sessions: an agent's own, or one in formats/ that several agents share. */
export interface Format {
  /**
   * The revision counts changes to what the format's reader gives. Add one with each such change, and cw reads again
   * the sessions of every agent that uses the format, and no others.
   */
  revision?: number;
  /** These rules apply to prompts, together with those of the shared formats. */
  injected?: InjectedText;
  /** The reader is built on these shared formats. A test holds the list against the reader's imports. */
  formats?: Format[];
}

/**
 * An adapter holds all that cw knows of one agent. The optional members are its abilities: refusals, `doctor` and the
 * support table derive from which are there.
 */
export interface Agent extends Format {
  /** Users type this name, and it is the `tool` of the agent's sessions. */
  name: string;
  label: string;
  /** A verified format was checked against the real program. A documented one is known from descriptions. */
  support: "verified" | "documented";
  program?: string;
  /** The agent's sessions are left out of a listing that does not name it, because another command lists them. */
  unlisted?: boolean;
  /** The store is in cw's own data folder, so forgetting a session erases its file too. */
  storedByCw?: boolean;

  /** The roots are where the agent's stores are when no variable moves them, whether or not they exist. */
  roots(host: Host): string[];
  /** This variable of the agent's own names a root in their place. A session resumes with it set to its root. */
  rootVariable?: string;
  /**
   * These folders also belong to the store at the first root, for an agent whose clients each keep their own. They are
   * in `scan.folders`, and a session that is in several is listed once.
   */
  extraFolders?(host: Host): string[];
  /** Another program makes these roots for the agent, and they are scanned whatever `rootVariable` says. */
  hostedRoots?(host: Host): string[];
  /** An agent with no central store has a root in each project directory where cw finds this file. */
  projectFile?: string;
  /** JSON Lines files in this folder of a root are transcripts. `doctor` looks there when no session is found. */
  transcriptFolder?: string;
  /** `discover` adds each session under `scan.root`, without reading transcripts. */
  discover(scan: StoreScan): void;
  /** Its `discover` reads only through the scan, and adds with `addListed`, so a program that keeps running can keep a scan. */
  watchable?: true;
  /** This is the one reader of the agent's sessions. It throws when a session cannot be read at all. */
  read(source: Source, out: Transcript): Promise<void>;
  /**
   * `parentOf` gives the id of the session that started a subagent's run, reading as little as it can. It serves runs
   * that the agent stores like any other session, which therefore have no `source.parent`.
   */
  parentOf?(source: Source): Promise<string | undefined>;
  /** Side files hold tool output that was too large for the transcript. */
  sideFiles?(source: Source): string[];
  /** This history of typed prompts, a `.jsonl` file in the root, records session ids and outlasts the transcripts. */
  promptHistory?(root: string): History;
  /** `cw forget` learns here where else the agent keeps what was typed in a session. */
  traces?(session: Pick<Source, "root" | "id"> & { cwd?: string }, host: Host): Promise<Traces>;
  /** The session's messages can change while its stamp stays, so only a whole reading shows that they have not. */
  editsInPlace?(source: Source): boolean;
  originals?: Originals;
  /** The agent deletes a session that has been idle for this many days. */
  retentionDays?(root: string): number;

  launch?(flags: LaunchFlags, host: Host): LaunchPlan | Promise<LaunchPlan>;
  /** The caller adds the session's directory and root. */
  resume?(session: Session, start: Start, host: Host): LaunchPlan | Promise<LaunchPlan>;
  settings?: Settings;
  /** These arguments open the agent's own session picker. */
  picker?: string[];
  update?: Updater;
  /** `cw setup` learns here where the agent keeps its MCP servers, hooks, skills and instructions. */
  integration?(host: Host): Integration;
  /** These arguments add `text` to a new session's system prompt. There are none when `rest` sets its own. */
  instructions?(text: string, rest: string[], host: Host): string[];
  /** Only an agent that can be run without any tool can be a judge. */
  judge?(call: JudgeCall): JudgePlan | Promise<JudgePlan>;

  /** A session is written whole or not at all, in a form that the agent can resume. The result is its id. */
  write?(session: NewSession, host: Host): string | Promise<string>;
  /** The agent gives its model the images of a message that cw wrote. */
  takesImages?(host: Host): boolean | Promise<boolean>;
  /**
   * `seed` starts a new session on a prompt, which is the way into an agent with no writer. A `headless` plan runs the
   * prompt and exits, and the session that it saved is then resumed.
   */
  seed?(start: Start, host: Host): LaunchPlan & { headless?: boolean };
  /** A headless seed left its session approving every tool, and this makes the agent ask again. */
  askAgain?(source: Source): void;
  /** `rename` sets the name that the agent's own picker shows, leaving the session's age alone. */
  rename?(source: Source, title: string, host: Host): void | Promise<void>;
  /** `rename` works through the agent's own program; without that on PATH, cw keeps the name itself. */
  renameRunsProgram?: boolean;
  /** These files and folders are the session's alone. Its transcript comes first, and the others may not exist. */
  files?(source: Source): string[];
  remover?: Remover;
  /** Dependents are the other sessions, by id, that cannot be resumed without this one's files. */
  dependents?(source: Source): Promise<string[]>;
  /** This session cannot be resumed without the other sessions' files that have these ids in their names. */
  bases?(source: Source): Promise<string[]>;
  /** `migrate` copies a session's own records to a new session in `move.to`, and gives its id. */
  migrate?(source: Source, move: Move, host: Host): Promise<string>;
  /** The agent marks each session that it has open. */
  markers?(root: string): MarkerFinder;
  /** Some versions of the agent leave no marker, so cw's own note of having opened a session counts too. */
  mayNotMark?: boolean;
}
