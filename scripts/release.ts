// Builds a release into dist/release: npm run release -- [TARGET...] [--assemble] [--url URL]. See docs/dev/releasing.md.
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import manifest from "../package.json";
import type { BuildInfo } from "../src/features/upkeep/install/build-info";
import {
  archiveName,
  binaryName,
  packageName,
  runtimeTarget,
  TARGETS,
  type Target,
} from "../src/features/upkeep/install/targets";
import { describeError } from "../src/platform/errors";
import { listDir } from "../src/platform/files";
import { bareHost } from "../src/platform/host";
import { capture } from "../src/platform/process";
import { build, currentCommit, ROOT } from "./build";

export type Stamp = Pick<BuildInfo, "version" | "releaseUrl">;

async function run(cwd: string, ...argv: string[]): Promise<string> {
  // Keeps macOS's tar from adding a ._ file for each entry.
  const { exitCode, stdout, stderr } = await capture(bareHost(), { argv, cwd, env: { COPYFILE_DISABLE: "1" } });
  if (exitCode !== 0) throw new Error(`${argv.join(" ")} failed:\n${stderr}`);
  return stdout;
}

export function scratchFolder(): Disposable & { path: string } {
  const path = mkdtempSync(join(tmpdir(), "cw-release-"));
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }) };
}

/** Gives another platform's Bun, from its makers' npm package, checked against bun.lock. */
export async function fetchRuntime(target: Target, folder: string): Promise<string> {
  const name = `@oven/bun-${target.replace("arm64", "aarch64")}`;
  const [packed] = JSON.parse(await run(folder, "npm", "pack", "--json", `${name}@${manifest.dependencies.bun}`));
  const bytes = readFileSync(join(folder, packed.filename));
  const lock = Bun.JSONC.parse(readFileSync(join(ROOT, "bun.lock"), "utf8")) as { packages: Record<string, unknown[]> };
  if (lock.packages[name]?.at(-1) !== `sha512-${Bun.SHA512.hash(bytes, "base64")}`) {
    throw new Error(`${name} does not match its checksum in bun.lock`);
  }
  await new Bun.Archive(bytes).extract(folder);
  return join(folder, "package/bin", binaryName(target).replace("cw", "bun"));
}

export async function buildArchive(folder: string, target: Target, stamp: Stamp): Promise<void> {
  using scratch = scratchFolder();
  const binary = binaryName(target);
  const runtime = target === runtimeTarget() ? undefined : await fetchRuntime(target, scratch.path);
  build(join(scratch.path, binary), { ...stamp, target, sourceDir: undefined }, { runtime });
  copyFileSync(join(ROOT, "LICENSE"), join(scratch.path, "LICENSE"));
  const archive = join(folder, archiveName(stamp.version, target));
  if (binary === "cw") {
    // Bun.Archive cannot mark a file executable.
    await run(scratch.path, "tar", "-czf", archive, binary, "LICENSE");
  } else {
    const files = [binary, "LICENSE"].map((name) => [name, readFileSync(join(scratch.path, name))]);
    await Bun.Archive.write(archive, Object.fromEntries(files), { compress: "gzip" });
  }
}

/** Builds the npm package, with the stamp that scripts/build.ts reads on the user's machine. */
export async function buildPackage(folder: string, stamp: Stamp): Promise<void> {
  using scratch = scratchFolder();
  await run(ROOT, "npm", "pack", "--pack-destination", scratch.path);
  const packed = await new Bun.Archive(readFileSync(join(scratch.path, packageName(manifest.version)))).files();
  const files = await Promise.all([...packed].map(async ([name, file]) => [name, await file.bytes()]));
  files.push(["package/release.json", JSON.stringify({ ...stamp, commit: currentCommit() })]);
  await Bun.Archive.write(join(folder, packageName(stamp.version)), Object.fromEntries(files), { compress: "gzip" });
}

export function writeInstallers(folder: string, releaseUrl = ""): void {
  if (releaseUrl && !/^https?:\/\/[\w.:/@%~+-]+$/.test(releaseUrl)) throw new Error(`${releaseUrl} is no plain URL`);
  for (const name of ["install.sh", "install.ps1"]) {
    const text = readFileSync(join(ROOT, name), "utf8");
    writeFileSync(join(folder, name), text.replace(/^(release_url=| +\$releaseUrl = )''$/m, `$1'${releaseUrl}'`));
  }
}

export function writeChecksums(folder: string): void {
  const names = listDir(folder).filter((name) => name !== "SHA256SUMS");
  const lines = names.sort().map((name) => `${Bun.SHA256.hash(readFileSync(join(folder, name)), "hex")}  ${name}\n`);
  writeFileSync(join(folder, "SHA256SUMS"), lines.join(""));
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    options: { url: { type: "string" }, assemble: { type: "boolean" } },
    allowPositionals: true,
  });
  const unknown = positionals.find((word) => !TARGETS.some((target) => target === word));
  if (unknown) throw new Error(`${unknown} is not a target; they are ${TARGETS.join(", ")}`);
  const stamp = { version: manifest.version, releaseUrl: values.url?.replace(/\/+$/, "") };
  const folder = join(ROOT, "dist", "release");
  if (!values.assemble) rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  writeInstallers(folder, stamp.releaseUrl);
  for (const target of TARGETS.filter((name) => positionals.length === 0 || positionals.includes(name))) {
    const name = archiveName(stamp.version, target);
    if (!values.assemble) await buildArchive(folder, target, stamp);
    else if (!listDir(folder).includes(name)) throw new Error(`${name} is missing from ${folder}`);
    console.log(`${name}  ${(Bun.file(join(folder, name)).size / 1e6).toFixed(1)} MB`);
  }
  // A release of some targets only is one part of a matrix build, which --assemble completes.
  if (positionals.length === 0) await buildPackage(folder, stamp);
  writeChecksums(folder);
  console.log(folder);
}

if (import.meta.main) {
  await main().catch((error) => {
    console.error(describeError(error));
    process.exitCode = 1;
  });
}
