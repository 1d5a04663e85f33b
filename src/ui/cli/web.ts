import { UsageError } from "../../platform/errors";
import type { Host } from "../../platform/host";
import { urlLaunch } from "../../platform/open-url";
import { startDetached } from "../../platform/process";
import { isTerminal } from "../../platform/terminal";
import { DEFAULT_PORT, startWeb } from "../web/server";
import { defineCommand, jsonOption } from "./command";
import { print, printJson, tell } from "./output";
import { userWords } from "./words";

function portFrom(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new UsageError(`--port cannot be "${text}"`, "give a number up to 65535, or 0 for any free port");
}

/** Without a display, xdg-open would start a text browser, which cannot run the page. */
function hasDesktop({ platform, env }: Host): boolean {
  return platform === "linux" ? Boolean(env.DISPLAY || env.WAYLAND_DISPLAY || env.BROWSER) : !env.SSH_CONNECTION;
}

async function openBrowser(host: Host, link: string): Promise<void> {
  try {
    startDetached(host, await urlLaunch(host, link));
  } catch {
    tell("No browser could be started; open the link yourself.");
  }
}

/** A second signal finds no handler, and so ends cw at once. */
function interrupted(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => resolve());
  });
}

export const web = defineCommand({
  details: "The page is read-only and served to this machine alone. Its link holds a token that lasts for this run.",
  options: {
    port: { value: "N", help: `listen on this port (${DEFAULT_PORT}, or any free one if that is in use)` },
    "no-open": { help: "print the link without opening a browser" },
    ...jsonOption,
  },
  examples: ["cw web", "cw web --port 8080 --no-open"],
  async run({ host, flags }) {
    await using server = await startWeb(
      host,
      await userWords(),
      flags.port === undefined ? undefined : portFrom(flags.port),
    );
    const stopped = interrupted();
    if (flags.json) printJson({ url: server.link });
    else print(server.link);
    tell("Serving your sessions to this machine only. Ctrl-C stops it.");
    if (!flags["no-open"] && isTerminal(1) && hasDesktop(host)) await openBrowser(host, server.singleUseLink());
    await stopped;
  },
});
