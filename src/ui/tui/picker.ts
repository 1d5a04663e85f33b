import { agents } from "../../agents/registry";
import { type Mark, saveListing } from "../../catalog/sessions";
import { hasWorktrees } from "../../features/worktrees/store";
import { describeError } from "../../platform/errors";
import type { Host } from "../../platform/host";
import { findProgram } from "../../platform/process";
import type { Session } from "../../session/model";
import { keyName } from "./keys";
import { askChoice, askText } from "./prompts";
import { Screen, type View } from "./screen";
import type { SessionList } from "./session-list";
import type { Theme } from "./theme";
import { Background } from "./work/background";

/** Runs a cw command on the plain terminal, and gives its exit code. */
export type RunCommand = (args: string[]) => Promise<number>;

/** An `Ending` is how the picker was left: with a cw command that is to take its place, or with nothing more to do. */
export type Ending = { command: string[] } | { exitCode: number };

export type HelpTopic = "sessions" | "transcript" | "rail";

interface AsideOptions {
  /** The command's output is to be read even when it succeeds. */
  reports?: boolean;
  after?(exitCode: number): void;
}

/** Keeps new sessions and the marks on running ones current. */
const REFRESH_EVERY_MS = 30_000;

/** The picker holds the screen, and does what the keys ask for with a session. */
export class Picker {
  readonly screen: Screen;
  readonly reader: Background<"transcript">;
  readonly railWatcher: Background<"rail">;
  readonly hasWorktrees: boolean;
  /** A notice is shown under the list until the next key. */
  notice: string | undefined;
  /** Pins and hidings are written one after another, and the picker is not left before they are. */
  private marking = Promise.resolve();
  private readonly ending = Promise.withResolvers<Ending>();

  constructor(
    readonly host: Host,
    readonly theme: Theme,
    private readonly list: SessionList,
    private readonly runCommand: RunCommand,
    private readonly helpView: (screen: Screen, topic: HelpTopic) => View,
  ) {
    this.screen = new Screen({ interrupted: (exitCode) => this.quit(exitCode), crashed: this.ending.reject });
    list.onChange = () => this.screen.redraw();
    this.reader = new Background("transcript", host, list.onChange);
    this.railWatcher = new Background("rail", host, list.onChange);
    this.hasWorktrees = hasWorktrees(host);
  }

  async run(views: View[]): Promise<Ending> {
    const { screen, list } = this;
    const timer = setInterval(() => {
      if (screen.active && !list.lister.busy && !list.searcher.busy) list.refresh({ quietly: true });
    }, REFRESH_EVERY_MS);
    try {
      for (const view of views) screen.push(view);
      screen.enter();
      return await this.ending.promise;
    } finally {
      clearInterval(timer);
      this.railWatcher.cancel();
      await this.stepAside();
    }
  }

  quit(exitCode = 0): void {
    this.saveRows();
    this.end({ exitCode });
  }

  resume(session = this.list.session): void {
    if (session) this.end({ command: ["resume", this.rowNumber(session)] });
  }

  showKeys(topic: HelpTopic = "sessions"): void {
    this.screen.push(this.helpView(this.screen, topic));
  }

  handOff(): void {
    const { session } = this.list;
    if (!session) return;
    const choices = agents
      .filter(({ name, write, seed }) => name !== session.tool && (write || seed))
      .filter(({ program }) => program && findProgram(this.host, program))
      .map(({ name }) => name);
    if (choices.length === 0) this.notice = this.theme.strings.prompts.noHandoffTarget;
    else {
      askChoice(this.screen, this.theme, { label: this.theme.strings.prompts.handoff, choices }, (tool) =>
        this.runOnRow((row) => [row, tool], session),
      );
    }
  }

  rename(): void {
    const { session } = this.list;
    if (!session) return;
    askText(
      this.screen,
      this.theme,
      { label: this.theme.strings.prompts.rename, placeholder: this.theme.strings.prompts.renameHint },
      (title) => this.runOnRow((row) => ["rename", row, ...(title ? ["--", title] : [])], session),
    );
  }

  /** Runs a cw command on a session's row, in the plain terminal, and comes back to that session. */
  runOnRow(command: (row: string) => string[], session = this.list.session): void {
    if (session) this.runAside(command(this.rowNumber(session)));
  }

  /** Runs a cw command on the rows that the user has selected, or else on the one under the cursor. */
  runOnTargets(command: string): void {
    const { targets, chosen } = this.list;
    if (targets.length === 0) return;
    this.runAside([command, ...this.saveRows(targets)], { after: (exitCode) => exitCode === 0 && chosen.clear() });
  }

  /** Gives the targets a mark, or takes it away if they all have it. The list shows that before it is written. */
  toggleMark(mark: Mark): void {
    const { host, list, theme } = this;
    const { targets } = list;
    if (targets.length === 0) return;
    const isOn = !targets.every((session) => (mark === "pinned" ? session.pinned : session.hiddenByUser));
    if (mark === "hidden" && isOn && !list.hidden) {
      const [show, hide] = [keyName("alt+a", theme), keyName("alt+i", theme)];
      this.notice = theme.words.fill(theme.strings.list.hid, { show, hide });
    }
    list.showMark(targets, mark, isOn);
    const marking: Promise<void> = this.marking
      .then(async () => {
        const [{ Catalog }, { markSessions }] = await Promise.all([
          import("../../catalog/catalog"),
          import("../../features/tidy/marks"),
        ]);
        using catalog = new Catalog(host);
        await markSessions(catalog, targets, mark, isOn);
      })
      .catch((error) => {
        this.notice = describeError(error);
      })
      .then(() => {
        if (this.marking === marking && this.screen.active) list.refresh({ quietly: true });
      });
    this.marking = marking;
  }

  /** Runs a cw command in the plain terminal, and comes back. */
  runAside(args: string[], options: AsideOptions = {}): void {
    this.runAndReturn(args, options).catch(this.ending.reject);
  }

  private async runAndReturn(args: string[], { reports, after }: AsideOptions): Promise<void> {
    await this.stepAside();
    // Coming back covers what the command printed, which after a failure has yet to be read.
    const exitCode = await this.runCommand(args);
    if (exitCode !== 0 || reports) await this.screen.pause(this.theme.strings.pressAnyKey);
    this.list.refresh();
    after?.(exitCode);
    this.screen.enter();
  }

  private rowNumber(session: Session): string {
    return this.saveRows([session])[0] as string;
  }

  /** Makes the rows on show the last listing, and gives some sessions' numbers in it. Any not on show are added. */
  private saveRows(sessions: Session[] = []): string[] {
    const shown = this.list.rows.flatMap(({ session, folded }) => (folded ? [] : session));
    const numbers = new Map(sessions.length > 0 ? shown.map(({ key }, at) => [key, at + 1]) : []);
    const rows = sessions.map((session) => String(numbers.get(session.key) ?? shown.push(session)));
    saveListing(this.host, shown);
    return rows;
  }

  private end(ending: Ending): void {
    // The screen is left at once, so that a key typed just after cannot change the listing that was saved.
    this.stepAside().then(() => this.ending.resolve(ending), this.ending.reject);
  }

  private async stepAside(): Promise<void> {
    this.list.rest();
    this.reader.cancel();
    await this.screen.leave();
    await this.marking;
  }
}
