import { buildInfo } from "../../features/upkeep/install/build-info";

export function versionLine(): string {
  const { version, commit, target = "from source" } = buildInfo;
  return `cw ${version} (${commit ? `${commit}, ` : ""}${target})`;
}
