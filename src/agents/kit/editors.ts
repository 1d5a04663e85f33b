// VS Code and the editors built on it keep their data in these folders.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Host, xdgDir } from "../../platform/host";
import { child } from "./scan";

const OTHER_EDITORS = ["Code - Insiders", "VSCodium", "Cursor", "Windsurf"];

/** Desktop programs keep their settings in this folder. */
export function applicationFolder(host: Host): string {
  if (host.platform === "win32") return host.env.APPDATA || join(host.home, "AppData", "Roaming");
  return host.platform === "darwin" ? join(host.home, "Library", "Application Support") : xdgDir(host, "CONFIG");
}

/** Programs keep data that stays on this machine in this folder. */
export function localDataFolder(host: Host): string {
  if (host.platform === "win32") return host.env.LOCALAPPDATA || join(host.home, "AppData", "Local");
  return host.platform === "darwin" ? applicationFolder(host) : xdgDir(host, "DATA");
}

export function userFolder(host: Host, editor = "Code"): string {
  return join(applicationFolder(host), editor, "User");
}

/** Only installed editors are included, and VS Code itself is not. */
export function otherUserFolders(host: Host): string[] {
  const applications = applicationFolder(host);
  return [...OTHER_EDITORS.map((editor) => child(applications, editor)), join(host.home, ".vscode-server", "data")]
    .filter((folder) => existsSync(folder))
    .map((folder) => child(folder, "User"));
}

export function extensionFolder(user: string, extension: string): string {
  return join(user, "globalStorage", extension);
}

/** The extension's folder in VS Code comes first, then those in the other editors. */
export function extensionFolders(host: Host, extension: string): string[] {
  return [userFolder(host), ...otherUserFolders(host)].map((user) => extensionFolder(user, extension));
}
