import { constants } from "node:os";
import {
  type Component,
  CURSOR_MARKER,
  KeybindingsManager,
  ProcessTerminal,
  setCapabilities,
  setKeybindings,
  TUI_KEYBINDINGS,
  TuiAltScreen,
  type TuiMouseEvent,
  type TuiMouseEventResult,
} from "@earendil-works/pi-tui";
import { clip } from "../display/columns";
import { keyOf } from "./keys";
import { fill } from "./layout";

export interface View {
  /** A view that gives fewer than `height` lines is drawn over the bottom of the one before it. */
  render(width: number, height: number): string[];
  input(data: string): void;
  scroll?(lines: number): void;
  /** A view with several parts takes the wheel here, with the cell under the pointer. Any other is scrolled. */
  wheel?(lines: number, line: number, column: number): void;
  click?(line: number, column: number): void;
}

const ENDING_SIGNALS = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"] as const;
/** `DRAIN` is how long to wait for the release of the last key, which a terminal with the kitty protocol reports. */
const DRAIN = { mostMs: 300, idleMs: 30 };

function configureLibrary(): void {
  // Left to itself, pi-tui runs tmux to learn of features that the picker does not use.
  setCapabilities({ images: null, trueColor: false, hyperlinks: false });
  // pi-tui would also take the paging keys for a scrolling of its own.
  const scrolling = Object.keys(TUI_KEYBINDINGS).filter((name) => name.startsWith("tui.altScreen."));
  setKeybindings(new KeybindingsManager(TUI_KEYBINDINGS, Object.fromEntries(scrolling.map((name) => [name, []]))));
}

/** A `Screen` is the terminal's alternate screen, and a stack of views of which the top one has the keyboard. */
export class Screen implements Component {
  active = false;
  private readonly views: View[] = [];
  private readonly terminal = new ProcessTerminal();
  private readonly tui = new TuiAltScreen(this.terminal, true);

  constructor(private readonly events: { interrupted(exitCode: number): void; crashed(error: unknown): void }) {
    configureLibrary();
    this.tui.setLayoutRoot(this);
    this.tui.setFocus(this);
  }

  push(view: View): void {
    this.views.push(view);
  }

  pop(): void {
    this.views.pop();
  }

  redraw(): void {
    if (this.active) this.tui.requestRender();
  }

  enter(): void {
    this.active = true;
    this.listen("on");
    this.tui.start();
    this.tui.renderNow(true);
  }

  /** Gives the terminal back as it was found. */
  async leave(): Promise<void> {
    if (!this.active) return;
    this.active = false;
    if (this.terminal.kittyProtocolActive) await this.terminal.drainInput(DRAIN.mostMs, DRAIN.idleMs);
    this.tui.stop({ preserveScreen: true });
    this.listen("off");
  }

  /** Shows a line on the plain terminal, and waits for a key. */
  async pause(line: string): Promise<void> {
    const { stdin, stdout } = process;
    stdin.setRawMode(true);
    stdout.write(`${line}\n`);
    await new Promise((resolve) => stdin.once("data", resolve).resume());
    stdin.pause().setRawMode(false);
  }

  render(width: number): string[] {
    const height = this.terminal.rows;
    let lines: string[] = [];
    for (const view of this.views.toReversed()) {
      if (lines.length < height) lines = [...view.render(width, height).slice(0, height - lines.length), ...lines];
    }
    return fill(lines, height).map((line) => (line.includes(CURSOR_MARKER) ? line : clip(line, width)));
  }

  handleInput(data: string): void {
    if (!this.active) return;
    const key = keyOf(data);
    if (key === "ctrl+c") this.onSignal("SIGINT");
    else if (key === "ctrl+z") void this.suspend();
    else this.views.at(-1)?.input(data);
  }

  handleMouse({ type, button, wheelDelta = 0, x, y }: TuiMouseEvent): TuiMouseEventResult | undefined {
    const view = this.views.at(-1);
    if (type === "wheel" && view?.wheel) view.wheel(wheelDelta, y, x);
    else if (type === "wheel") view?.scroll?.(wheelDelta);
    else if (type === "click" && button === "left") view?.click?.(y, x);
    else return undefined;
    return { handled: true, render: true };
  }

  invalidate(): void {}

  private async suspend(): Promise<void> {
    if (process.platform === "win32") return;
    await this.leave();
    // The whole job stops here, and goes on when the shell brings it back.
    process.kill(0, "SIGTSTP");
    this.enter();
  }

  private readonly onSignal = (signal: NodeJS.Signals): void =>
    this.events.interrupted(128 + constants.signals[signal]);

  private listen(method: "on" | "off"): void {
    const emitter: NodeJS.EventEmitter = process;
    for (const signal of ENDING_SIGNALS) emitter[method](signal, this.onSignal);
    for (const fault of ["uncaughtException", "unhandledRejection"]) emitter[method](fault, this.events.crashed);
  }
}
