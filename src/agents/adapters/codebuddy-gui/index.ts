// CodeBuddy's VS Code extension and desktop app are known from public readers. Each records its conversations'
// directories, and both keep their transcripts in one tree that does not.
import { join } from "node:path";
import { CwError } from "../../../platform/errors";
import { isDirectory } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import { registeredHandler } from "../../../platform/open-url";
import { findProgram } from "../../../platform/process";
import type { Session } from "../../../session/model";
import type { Agent, LaunchPlan, Start } from "../../agent";
import { buddyFormat } from "../../formats/buddy";
import { refuseAllFlags, when } from "../../kit/arguments";
import { applicationFolder, extensionFolder, localDataFolder, userFolder } from "../../kit/editors";
import { discoverDesktop, discoverExtension, EXTENSION, TRANSCRIPT_TREE } from "./discover";

/** A GUI client can be opened on a folder, but not on one conversation. */
export interface GuiClient extends Agent {
  /** The command line opens a folder. With `history` it shows the list of conversations, if the client can. */
  open(host: Host, folder: string, history?: boolean): Promise<string[]>;
}

export async function planFolder(
  host: Host,
  client: GuiClient,
  folder: string,
  history?: boolean,
): Promise<LaunchPlan> {
  if (!folder || !isDirectory(folder)) {
    const cause = folder ? `the directory ${folder} is not there` : "this conversation's directory is not known";
    throw new CwError(cause, "name one with cb resume ROW --cwd DIR");
  }
  return {
    argv: await client.open(host, folder, history),
    detached: true,
    notice: `${client.label} cannot be opened on one conversation; opening ${folder}, where its history lists them`,
  };
}

function guiClient(own: Pick<GuiClient, "name" | "label" | "roots" | "extraFolders" | "discover" | "open">): GuiClient {
  const client: GuiClient = {
    ...own,
    support: "documented",
    unlisted: true,
    formats: [buddyFormat],
    read: async (source, out) => (await import("./read")).readConversation(source, out),
    // The stamp is that of the list of messages, and each message has a file of its own.
    editsInPlace: ({ withoutTranscript }) => !withoutTranscript,
    resume({ id, cwd }: Session, start: Start, host: Host) {
      refuseAllFlags(own.label, start);
      if (!start.prompt) return planFolder(host, client, cwd);
      throw new CwError(`${own.label} takes no prompt from a terminal`, `cw ${id} codebuddy continues it in the CLI`);
    },
  };
  return client;
}

export const codebuddyVscode: GuiClient = guiClient({
  name: "codebuddy-vscode",
  label: "CodeBuddy for VS Code",
  roots: (host) => [extensionFolder(userFolder(host), EXTENSION)],
  extraFolders: (host) => [join(localDataFolder(host), TRANSCRIPT_TREE)],
  discover: discoverExtension,
  open: async (_, folder, history) => [
    "code",
    folder,
    ...when(history, "--command", "tencentcloud.codingcopilot.chatHistory"),
  ],
});

async function desktopProgram(host: Host): Promise<string[]> {
  if (host.platform === "darwin") return ["open", "-a", "CodeBuddy"];
  if (host.platform !== "win32") return ["codebuddy-desktop"];
  const installed = join(host.env.LOCALAPPDATA ?? "", "Programs", "CodeBuddy", "CodeBuddy.exe");
  // CodeBuddy.exe is not looked for on PATH, because on Windows that is also the CLI's name.
  return [(await registeredHandler(host, "codebuddy")) ?? findProgram(host, installed) ?? "codebuddy-desktop"];
}

export const codebuddyDesktop: GuiClient = guiClient({
  name: "codebuddy-desktop",
  label: "CodeBuddy desktop",
  roots: (host) => [join(applicationFolder(host), "CodeBuddy")],
  extraFolders: (host) => [join(applicationFolder(host), "CodeBuddy CN"), join(localDataFolder(host), TRANSCRIPT_TREE)],
  discover: discoverDesktop,
  open: async (host, folder) => [...(await desktopProgram(host)), folder],
});
