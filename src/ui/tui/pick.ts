import type { Host } from "../../platform/host";
import type { Wording } from "../i18n/wording";
import type { Ending, RunCommand } from "./picker";
import { type ListStart, SessionList } from "./session-list";
import { loadTheme } from "./theme";

/** Runs the picker until the user leaves it. */
export async function pick(
  host: Host,
  words: Wording,
  options: ListStart & { rail: boolean; runCommand: RunCommand },
): Promise<Ending> {
  // The listing starts first, so that it is under way while the terminal library loads.
  const list = new SessionList(host, options);
  const [{ Picker }, theme] = await Promise.all([import("./picker"), loadTheme(host, words)]);
  return new Picker(host, theme, list, options.runCommand).run(options);
}
