// Draws the picker on made-up sessions as docs/images/picker.png: `bun test/ui/tui/screenshot.ts`.
// It needs Chromium and a font with Chinese.
import { open } from "node:fs/promises";
import { join } from "node:path";
import type { IBufferCell, Terminal } from "@xterm/headless";
import { chromium } from "playwright-core";
import { ROOT } from "../../../scripts/build";
import { writeBusyHome } from "../../../scripts/made-up/busy-home";
import { BACKGROUND, styleOf } from "../../support/film";
import { TempHome } from "../../support/home";
import { TerminalRun } from "../../support/terminal";

const STYLE = `body { margin: 0 } p { margin: 0; height: 21px; display: flex }
  main { display: inline-block; padding: 14px; background: ${BACKGROUND}; white-space: pre;
    font: 15px/21px "JetBrains Mono", "DejaVu Sans Mono", monospace }`;

function cellHtml(cell: IBufferCell) {
  const { ink, paper = "none", isBold, isDim } = styleOf(cell);
  const style = [
    `width:${9 * cell.getWidth()}px;text-align:center;color:${ink};background:${paper}`,
    isBold ? "font-weight:700" : "",
    isDim ? "opacity:.58" : "",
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
  const { newest, webhooks } = writeBusyHome(home.dir);
  await home.cw("pin", webhooks.id);
  // A transcript that is open for writing is what marks a session as running.
  await using _ = await open(newest.path, "a");
  using run = new TerminalRun(home, ["ui"], { cols: 150, rows: 26, cwd: newest.cwd });
  await run.waitFor(/\d sessions[\s\S]*Assistant/);
  await savePicture(screenHtml(run.emulator), join(ROOT, "docs", "images", "picker.png"));
}
