import { existsSync } from "node:fs";
import { CwError } from "./errors";
import type { Host } from "./host";
import { capture, findProgram, type Launch } from "./process";

/** Gives the program that Windows starts for a link with this scheme. */
export async function registeredHandler(host: Host, scheme: string): Promise<string | undefined> {
  if (!findProgram(host, "reg")) return undefined;
  const key = `HKCU\\Software\\Classes\\${scheme}\\shell\\open\\command`;
  const { stdout } = await capture(host, { argv: ["reg", "query", key] });
  return [...stdout.matchAll(/"([^"]+\.exe)"/gi)].map((match) => match[1] as string).find(existsSync);
}

/** Tells how this OS opens a link. `windowsProgram` is tried when the registry names no handler for its scheme. */
export async function urlLaunch(host: Host, url: string, windowsProgram?: string): Promise<Launch> {
  if (host.platform === "darwin") return { argv: ["open", url] };
  if (host.platform === "win32") {
    const known = windowsProgram && existsSync(windowsProgram) ? windowsProgram : undefined;
    const program = (await registeredHandler(host, url.slice(0, url.indexOf(":")))) ?? known;
    // `cmd /c start` is avoided, because it would read the & and % of a link as its own syntax.
    return { argv: program ? [program, url] : ["rundll32", "url.dll,FileProtocolHandler", url] };
  }
  if (!findProgram(host, "xdg-open")) {
    throw new CwError(
      `xdg-open is not on PATH, so cw cannot open ${url}`,
      "install xdg-utils, or open the link yourself",
    );
  }
  return { argv: ["xdg-open", url] };
}
