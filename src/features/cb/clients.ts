import { codebuddy } from "../../agents/adapters/codebuddy";
import { codebuddyDesktop, codebuddyVscode, type GuiClient } from "../../agents/adapters/codebuddy-gui";
import type { Agent } from "../../agents/agent";
import { UsageError } from "../../platform/errors";
import type { Session } from "../../session/model";

export const CLIENTS = { cli: codebuddy, vscode: codebuddyVscode, desktop: codebuddyDesktop };
export type Client = keyof typeof CLIENTS;
export const CLIENT_NAMES = Object.keys(CLIENTS) as Client[];

export function isClient(name: string): name is Client {
  return Object.hasOwn(CLIENTS, name);
}

export function requireClient(typed: string): Client {
  const name = typed.trim().toLowerCase();
  if (isClient(name)) return name;
  throw new UsageError(`unknown client "${typed}"`, `use one of ${CLIENT_NAMES.join(", ")}`);
}

export function clientOf({ tool }: Session): Client {
  return CLIENT_NAMES.find((client) => CLIENTS[client].name === tool) as Client;
}

export function isGui(agent: Agent): agent is GuiClient {
  return "open" in agent;
}

/** A GUI client may record that a conversation took place and nothing that was said, which reads as empty. */
export function hasTranscript({ hidden }: Session): boolean {
  return hidden !== "empty";
}
