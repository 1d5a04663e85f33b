import type { Scene } from "./scenes";

/** A scratch home being set up for an agent. */
export interface Setup {
  /** The mock model's address, without a path. */
  url: string;
  /** Directories that the agent should trust without asking. */
  projects: string[];
  /** Writes a file under the home. */
  write(path: string, content: string): unknown;
}

/** How to drive one real agent CLI against the mock. */
export interface ContractAgent {
  name: string;
  /** On npm. */
  package: string;
  /** Writes its settings, and gives the variables that it needs. */
  configure(setup: Setup): Record<string, string>;
  /** A second model: what to pass to -m, and what the request then names. */
  otherModel: { flag: string; requested: string };
  /** False when it has no --add-dir, which cw must then refuse. */
  addDir: boolean;
  /** It tells the model nothing of an added directory, so all that can be checked is that the prompt survives the flag. */
  addDirIsSilent?: true;
  /** Its shell tool, for the test that -y lets a command run. */
  shellCall(command: string): { name: string; arguments: object };
  /** Questions that its screen asks at start-up, and the keys that answer them. */
  dialogs?: [RegExp, string][];
  /** Arguments that make the agent itself list sessions by name: its picker, or a list command. */
  ownListing: string[];
  /** It plays these scenes, besides the paste and the steering that every agent does. */
  scenes?: Record<string, Scene>;
  /** Its store says that a session was run in print mode. */
  marksPrintMode?: true;
}
