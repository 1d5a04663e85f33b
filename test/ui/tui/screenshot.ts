// Draws the picker on the demo home as docs/images/picker.png: `bun test/ui/tui/screenshot.ts`. It needs Chromium.
import { open } from "node:fs/promises";
import { join } from "node:path";
import type { IBufferCell, Terminal } from "@xterm/headless";
import { chromium } from "playwright-core";
import { ROOT } from "../../../scripts/build";
import { writeDemoHome } from "../../../scripts/made-up/demo-home";
import { TempHome } from "../../support/home";
import { TerminalRun } from "../../support/terminal";

const [BACKGROUND, FOREGROUND] = ["#16181d", "#d7dae0"];
const PALETTE = ["#3f4451", "#ef7078", "#98c379", "#e5c07b", "#61afef", "#c678dd", "#56b6c2", FOREGROUND];
const STYLE = `body { margin: 0 } p { margin: 0; height: 21px; display: flex }
  main { display: inline-block; padding: 14px; background: ${BACKGROUND}; white-space: pre;
    font: 15px/21px "JetBrains Mono", "DejaVu Sans Mono", monospace }`;

function cellHtml(cell: IBufferCell) {
  const ink = (cell.isFgPalette() && PALETTE[cell.getFgColor() % 8]) || FOREGROUND;
  const style = [
    `width:${9 * cell.getWidth()}px;text-align:center`,
    cell.isInverse() ? `color:${BACKGROUND};background:${ink}` : `color:${ink}`,
    cell.isBold() ? "font-weight:700" : "",
    cell.isDim() ? "opacity:.58" : "",
  ];
  return `<span style="${style.join(";")}">${Bun.escapeHTML(cell.getChars())}</span>`;
}

export function screenHtml({ buffer, rows, cols }: Terminal) {
  const line = (y: number) => Array.from({ length: cols }, (_, x) => cellHtml(buffer.active.getLine(y).getCell(x)));
  return `<main>${Array.from({ length: rows }, (_, y) => `<p>${line(y).join("")}</p>`).join("")}</main>`;
}

export async function savePicture(html: string, path: string, deviceScaleFactor = 2) {
  await using browser = await chromium.launch({ executablePath: Bun.which("chromium") ?? undefined });
  const page = await browser.newPage({ deviceScaleFactor });
  await page.setContent(`<style>${STYLE}</style><div style="width:fit-content;line-height:0">${html}</div>`);
  await page.locator("div").screenshot({ path });
}

if (import.meta.main) {
  using home = new TempHome();
  const [newest] = writeDemoHome(home.dir);
  // An open transcript is what marks a session as running.
  await using _ = await open(newest.path);
  using run = new TerminalRun(home, ["ui"], { cols: 110, rows: 19, cwd: newest.cwd });
  await run.waitFor(/\d sessions/);
  await savePicture(screenHtml(run.emulator), join(ROOT, "docs", "images", "picker.png"));
}
