import { CwError, describeError } from "../../../platform/errors";
import type { Host } from "../../../platform/host";
import { buildInfo } from "./build-info";
import { archiveName, binaryName, type Target } from "./targets";

const RETRIES = 2;
const STALL_SECONDS = 30;

export interface DownloadEvents {
  onProgress?(done: number, total: number): void;
  onRetry?(reason: string, proxied: boolean): void;
}

/** A release is one folder: `SHA256SUMS` and the files that it lists, whose names hold the version. */
export interface Release {
  url: string;
  version: string;
  checksums: Map<string, string>;
}

/** A `NetworkError` is a failure that another try, or another route, may not meet. */
class NetworkError extends CwError {}

export function releaseUrl(host: Host): string | undefined {
  return (host.env.CROSSWEAVE_RELEASE_URL?.trim() || buildInfo.releaseUrl)?.replace(/\/+$/, "");
}

/** Gives an address without the password that a private mirror's may hold. */
function shown(url: string): string {
  return url.replace(/\/\/[^/]*@/, "//");
}

function refusal(url: string, { status, headers }: Response): CwError {
  if (status === 429 || headers.get("x-ratelimit-remaining") === "0") {
    const seconds = Number(headers.get("retry-after"));
    const wait = seconds > 0 ? `in ${seconds} seconds` : "later";
    return new CwError(`${new URL(url).host} is rate limiting this address (HTTP ${status})`, `try again ${wait}`);
  }
  const message = `${shown(url)} answered HTTP ${status}`;
  if (status >= 500) return new NetworkError(message, "try again later");
  return new CwError(message, "check that a release is published there; CROSSWEAVE_RELEASE_URL names another place");
}

/** `fetch` itself follows HTTPS_PROXY, HTTP_PROXY and NO_PROXY. */
async function fetchOnce(url: string, via: string | undefined, { onProgress }: DownloadEvents): Promise<Buffer> {
  const abort = new AbortController();
  const stall = setTimeout(() => abort.abort(new Error(`silent for ${STALL_SECONDS} seconds`)), STALL_SECONDS * 1000);
  const proxy = via === undefined ? undefined : { url: via, respectNoProxy: false };
  const chunks: Uint8Array[] = [];
  let done = 0;
  try {
    // The checksum is of the file as stored, even where a server labels a .gz as compressed in transit.
    const options = { proxy, signal: abort.signal, decompress: false, headers: { "accept-encoding": "identity" } };
    const response = await fetch(url, options);
    if (!response.ok) throw refusal(url, response);
    for await (const chunk of response.body ?? []) {
      stall.refresh();
      chunks.push(chunk);
      done += chunk.length;
      onProgress?.(done, Number(response.headers.get("content-length")));
    }
    return Buffer.concat(chunks);
  } catch (error) {
    if (error instanceof CwError) throw error;
    const what = done > 0 ? `the download of ${shown(url)} was cut short` : `cannot download ${shown(url)}`;
    // Bun follows the cause with advice for programmers.
    const cause = describeError(error).replace(/\. .*/s, "");
    throw new NetworkError(`${what} (${cause})`, "check the connection, or name a proxy in CROSSWEAVE_UPDATE_PROXY");
  } finally {
    clearTimeout(stall);
  }
}

async function download(host: Host, url: string, events: DownloadEvents): Promise<Buffer> {
  const fallback = host.env.CROSSWEAVE_UPDATE_PROXY || undefined;
  for (let attempt = 0; ; attempt++) {
    try {
      return await fetchOnce(url, attempt > 0 ? fallback : undefined, events);
    } catch (error) {
      if (!(error instanceof NetworkError) || attempt === RETRIES) throw error;
      events.onRetry?.(error.message, fallback !== undefined);
    }
  }
}

export async function latestRelease(host: Host, { onRetry }: DownloadEvents = {}): Promise<Release> {
  const url = releaseUrl(host);
  const hint = "set CROSSWEAVE_RELEASE_URL to the http(s) address of a folder that holds a release's SHA256SUMS";
  if (!url) throw new CwError("this cw was built without a release address", hint);
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) throw new CwError(`${shown(url)} is not a web address`, hint);
  const listing = new TextDecoder().decode(await download(host, `${url}/SHA256SUMS`, { onRetry }));
  const lines = [...listing.matchAll(/^([0-9a-f]{64}) [ *](\S+)/gim)];
  const checksums = new Map(lines.map(([, sum = "", name = ""]) => [name, sum.toLowerCase()]));
  const [version] = [...checksums.keys()]
    .flatMap((name) => name.match(/^cw-(\d+\.\d+\.\d+[\w.-]*?)-(?:darwin|linux|windows)-/)?.[1] ?? [])
    .sort((a, b) => Bun.semver.order(b, a));
  if (!version) throw new CwError(`${shown(url)}/SHA256SUMS lists no cw archive`, hint);
  return { url, version, checksums };
}

/** Gives a file of the release, checked against its checksum. */
export async function downloadFile(
  host: Host,
  release: Release,
  name: string,
  events: DownloadEvents = {},
): Promise<Uint8Array> {
  const expected = release.checksums.get(name);
  if (!expected) throw new CwError(`release ${release.version} has no ${name}`, "build cw from a clone instead");
  const bytes = await download(host, `${release.url}/${name}`, events);
  if (Bun.SHA256.hash(bytes, "hex") === expected) return bytes;
  throw new CwError(`${name} does not match its checksum in SHA256SUMS`, "it was damaged or altered; try again later");
}

/** Gives the executable for a target, out of its verified archive. */
export async function downloadBinary(
  host: Host,
  release: Release,
  target: Target,
  events: DownloadEvents = {},
): Promise<Blob> {
  const name = archiveName(release.version, target);
  const archive = new Bun.Archive(await downloadFile(host, release, name, events));
  const binary = (await archive.files().catch(() => undefined))?.get(binaryName(target));
  if (!binary) throw new CwError(`${name} holds no ${binaryName(target)}`, "the release is faulty; try a later one");
  return binary;
}
