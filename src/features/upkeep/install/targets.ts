export const TARGETS = [
  "darwin-arm64",
  "darwin-x64",
  "linux-arm64",
  "linux-arm64-musl",
  "linux-x64",
  "linux-x64-musl",
  "windows-arm64",
  "windows-x64",
] as const;

export type Target = (typeof TARGETS)[number];

const SYSTEMS: Record<string, string> = { darwin: "darwin", linux: "linux", win32: "windows", windows_nt: "windows" };
const CPUS: Record<string, string> = { x64: "x64", x86_64: "x64", amd64: "x64", arm64: "arm64", aarch64: "arm64" };

/** Takes the names that Node, `uname -sm` or Windows' OS and PROCESSOR_ARCHITECTURE variables give. */
export function targetFor(system: string, cpu: string, musl = false): Target | undefined {
  const name = `${SYSTEMS[system.toLowerCase()]}-${CPUS[cpu.toLowerCase()]}${musl ? "-musl" : ""}`;
  return TARGETS.find((target) => target === name);
}

export function runtimeTarget(): Target | undefined {
  const report = process.platform === "linux" && (process.report.getReport() as { header: Record<string, unknown> });
  return targetFor(process.platform, process.arch, report && !report.header.glibcVersionRuntime);
}

export function binaryName(target: Target): string {
  return target.startsWith("windows") ? "cw.exe" : "cw";
}

export function archiveName(version: string, target: Target): string {
  return `cw-${version}-${target}.tar.gz`;
}

/** Gives what `npm pack` calls the package. */
export function packageName(version: string): string {
  return `crossweave-${version}.tgz`;
}
