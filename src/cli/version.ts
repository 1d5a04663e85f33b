import { version } from "../../package.json";

export function versionLine(): string {
  return `cw ${version}`;
}
