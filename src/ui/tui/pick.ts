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
  const [{ Picker }, { ListView }, { RailView }, { HelpView }, theme] = await Promise.all([
    import("./picker"),
    import("./list-view"),
    import("./rail-view"),
    import("./help-view"),
    loadTheme(host, words),
  ]);
  const picker = new Picker(
    host,
    theme,
    list,
    options.runCommand,
    (screen, topic) => new HelpView(screen, theme, topic),
  );
  return picker.run([new ListView(picker, list), ...(options.rail ? [new RailView(picker)] : [])]);
}
