// Draws the page on the demo home as docs/images/web.png: `bun test/ui/web/screenshot.ts`. It needs Chromium, and the
// fonts Inter, JetBrains Mono and one for Chinese.
import { join } from "node:path";
import { launchChromium, serveWeb } from "../../../bench/web";
import { ROOT } from "../../../scripts/build";
import { writeDemoHome } from "../../../scripts/made-up/demo-home";
import { binary } from "../../support/binary";
import { TempHome } from "../../support/home";

using home = new TempHome();
writeDemoHome(home.dir);
await using web = await serveWeb([binary()], home.env);
await using browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, deviceScaleFactor: 1.5 });
await page.goto(web.link);
await page.click(".row");
await page.waitForSelector(".diff");
await page.waitForSelector(".banner:empty", { state: "attached" });
await page.screenshot({ path: join(ROOT, "docs", "images", "web.png") });
