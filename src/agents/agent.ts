import type { Host } from "../platform/host";
import type { Launch } from "../platform/process";
import type { Session, Source } from "../session/model";
import type { Transcript } from "../session/transcript";
import type { StoreScan } from "./scan";

/** The flags that mean the same for every agent. */
export interface LaunchFlags {
  print: boolean;
  continue: boolean;
  model?: string;
  addDirs: string[];
  yolo: boolean;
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
  /** Further direct attempts after a failure. */
  retries: number;
  /** For an updater that can exit 0 after a failed download. */
  failed?(output: string): boolean;
}

/**
 * All that cw knows of one agent. The optional members are its abilities: refusals, `doctor` and the support table
 * derive from which are there.
 */
export interface Agent {
  /** What users type, and the `tool` of its sessions. */
  name: string;
  label: string;
  /** Whether the format was checked against the real program or read from its documentation. */
  support: "verified" | "documented";
  /** The command that starts it. */
  program?: string;

  /** Where its stores are when no variable moves them, whether or not they exist. */
  roots(host: Host): string[];
  /** The agent's own variable that names a root in their place. A session resumes with it set to the session's root. */
  rootVariable?: string;
  /** The folder under a root where JSON Lines files are transcripts. `doctor` looks there when no session is found. */
  transcriptFolder?: string;
  /** Adds each session under `scan.root`, without reading transcripts. */
  discover(scan: StoreScan): void;
  /** The one reader of its format. It throws when the session cannot be read at all. */
  read(source: Source, out: Transcript): Promise<void>;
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
}
