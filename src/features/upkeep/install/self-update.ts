import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { scratchFolder, sweepDrafts } from "../../../platform/drafts";
import { CwError } from "../../../platform/errors";
import { writeAtomic } from "../../../platform/files";
import type { Host } from "../../../platform/host";
import { capture, findProgram } from "../../../platform/process";
import { buildInfo, isPackage } from "./build-info";
import { type DownloadEvents, downloadBinary, downloadFile, latestRelease, type Release, releaseUrl } from "./release";
import { replaceBinary } from "./replace-binary";
import { packageName, type Target } from "./targets";

/** A `SelfUpdate` says whether there is a newer cw. For a clone, `current` and `latest` are commits. */
export interface SelfUpdate {
  installedFrom: "release" | "package" | "clone";
  current: string;
  latest: string;
  available: boolean;
  apply(): Promise<void>;
}

async function run(host: Host, argv: string[], cwd: string, hint: string): Promise<string> {
  const { exitCode, stdout, stderr } = await capture(host, { argv, cwd });
  if (exitCode === 0) return stdout.trim();
  throw new CwError(`${argv.slice(0, 2).join(" ")} failed in ${cwd}:\n${stderr.trim()}`, hint);
}

function compared(release: Release): Pick<SelfUpdate, "current" | "latest" | "available"> {
  const current = buildInfo.version;
  return { current, latest: release.version, available: Bun.semver.order(release.version, current) > 0 };
}

async function fromRelease(host: Host, target: Target, events: DownloadEvents): Promise<SelfUpdate> {
  const release = await latestRelease(host, events);
  const write = async (draft: string): Promise<void> => {
    const binary = await downloadBinary(host, release, target, events);
    writeAtomic(draft, await binary.bytes(), { mode: 0o755 });
  };
  return {
    installedFrom: "release",
    ...compared(release),
    apply: async () => void (await replaceBinary(host, process.execPath, write, release.version)),
  };
}

/** The files belong to a package manager, so it does the replacing. A name in a registry could be anyone's. */
async function fromPackage(host: Host, root: string, events: DownloadEvents): Promise<SelfUpdate> {
  if (!releaseUrl(host)) {
    throw new CwError(
      `this cw is a package (${root}) that names no release address`,
      "repeat the npm install -g that installed it, or set CROSSWEAVE_RELEASE_URL",
    );
  }
  const release = await latestRelease(host, events);
  const name = packageName(release.version);
  const apply = async (): Promise<void> => {
    const byHand = `install ${release.url}/${name} with the package manager that installed cw`;
    // This is npm's global layout, except on Windows, where npm could not replace a running cw anyway.
    const prefix = root.match(/^(.*)\/lib\/node_modules\/[^/]+$/)?.[1];
    if (prefix === undefined) throw new CwError(`cw cannot replace the package in ${root} by itself`, byHand);
    const bytes = await downloadFile(host, release, name, events);
    using scratch = scratchFolder(tmpdir());
    const folder = scratch.path;
    writeAtomic(join(folder, name), bytes);
    await run(host, ["npm", "install", "--global", `--prefix=${prefix || "/"}`, `./${name}`], folder, byHand);
    // The first run compiles the binary, which hooks and aliases name by its path.
    await run(host, [`${prefix}/bin/cw`, "--version"], folder, byHand);
  };
  return { installedFrom: "package", ...compared(release), apply };
}

async function fromClone(host: Host, root: string): Promise<SelfUpdate> {
  if (!existsSync(join(root, ".git"))) {
    throw new CwError(
      `this cw was built in ${root}, where there is no git clone to pull`,
      "run the installer in a newer copy, or set CROSSWEAVE_RELEASE_URL",
    );
  }
  const hint = "cw was left as it is; put that right, or run the installer there to install what the clone holds";
  const git = (...args: string[]): Promise<string> => run(host, ["git", ...args], root, hint);
  await git("fetch", "--quiet");
  const behind = (await git("rev-list", "--count", "HEAD..@{upstream}")) !== "0";
  const head = await git("rev-parse", "--short=10", "HEAD");
  const latest = behind ? await git("rev-parse", "--short=10", "@{upstream}") : head;
  const current = buildInfo.commit ?? head;
  const compile = async (draft: string): Promise<void> => {
    const runtime = findProgram(host, "node") ? "node" : "bun";
    await run(host, [runtime, "scripts/with-bun.mjs", "scripts/build.ts", draft], root, hint);
  };
  const apply = async (): Promise<void> => {
    if (behind) await git("merge", "--ff-only", "@{upstream}");
    if (buildInfo.target) await replaceBinary(host, process.execPath, compile);
  };
  return { installedFrom: "clone", current, latest, available: current !== latest, apply };
}

/** Looks for a newer cw in the place that this one came from. */
export function findSelfUpdate(host: Host, events: DownloadEvents = {}): Promise<SelfUpdate> {
  const { sourceDir = "", target } = buildInfo;
  const packaged = isPackage(sourceDir);
  // A binary that was copied out of its package is on its own.
  if (packaged && (!target || process.execPath.startsWith(sourceDir))) return fromPackage(host, sourceDir, events);
  if (target) sweepDrafts(dirname(process.execPath));
  const followsClone = sourceDir && !packaged && !host.env.CROSSWEAVE_RELEASE_URL;
  return target && !followsClone ? fromRelease(host, target, events) : fromClone(host, sourceDir);
}
