// The README's pictures show the demo's sessions among enough others to fill a window.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { writeDemoHome } from "./demo-home";
import { MadeUpSession, type MadeUpTool, type Step } from "./session";

const HOUR = 3600e3;

const WEBHOOKS: Step[] = [
  { user: "Some orders never get their confirmation mail" },
  { reply: "The mail is sent by the payment webhook, and its log has 41 failed deliveries since Tuesday." },
  { user: "What do they have in common?" },
  {
    reply: "Each took over 10 seconds. We render the invoice **before** we answer, so the gateway hits its timeout.",
  },
  { user: "Answer first, and do the rest in the queue" },
  {
    reply:
      "Done. `webhook.ts` now answers in 30 ms and queues the invoice.\n\nStill to do:\n" +
      "- replay the 41 failed deliveries\n- alert when the queue backs up",
  },
];

// biome-ignore format: a line for each session
const SHORT: [tool: MadeUpTool, project: string, hoursAgo: number, prompt: string, reply: string][] = [
  ["codex", "website", 5, "Add a dark theme that follows the system", "Every colour is now a variable, with a dark set."],
  ["claude", "infra", 8, "Why is the staging deploy so slow?", "The health check waits out its timeout on every host."],
  ["claude", "firmware", 30, "Find what drains the battery in sleep mode", "The sensor's clock was left on. Sleep now takes 9 µA."],
  ["codex", "shop-api", 54, "Paginate the orders endpoint with a cursor", "It takes `after` and `limit`, and old clients still work."],
  ["claude", "website", 75, "Upgrade the build to the new bundler", "The build takes 4 seconds, down from 31."],
  ["kimi", "shop-api", 100, "Write the migration for gift cards", "It adds two tables, and can be rolled back."],
  ["codex", "infra", 150, "Renew the certificates without a restart", "The gateway reloads them when the files change."],
  ["claude", "shop-api", 200, "Review the coupon pull request", "Two coupons can be stacked, which the tests miss."],
  ["codex", "firmware", 260, "Make the bootloader verify its image", "An image with a bad signature now boots the last good one."],
  ["claude", "website", 330, "Translate the pricing page into German", "The page and its 14 tooltips are translated."],
  ["codex", "shop-api", 480, "Fix the flaky inventory test", "It raced a 50 ms timeout, and now waits for the event."],
];

/** Fills a home folder, and gives the newest session and the one about webhooks. */
export function writeBusyHome(home: string): Record<"newest" | "webhooks", MadeUpSession> {
  const add = (tool: MadeUpTool, project: string, hoursAgo: number, steps: Step[]): MadeUpSession => {
    const cwd = join(home, "projects", project);
    mkdirSync(cwd, { recursive: true });
    return new MadeUpSession(home, tool, { cwd, start: Date.now() - hoursAgo * HOUR, steps });
  };
  for (const [tool, project, hoursAgo, user, reply] of SHORT) add(tool, project, hoursAgo, [{ user }, { reply }]);
  return { newest: writeDemoHome(home)[0] as MadeUpSession, webhooks: add("claude", "shop-api", 170, WEBHOOKS) };
}
