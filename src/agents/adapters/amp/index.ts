// Amp keeps ~/.local/share/amp/threads/T-<uuid>.json. Public sources disagree on how it resumes, so cw does not try.
import { join } from "node:path";
import { xdgDir } from "../../../platform/host";
import type { Agent } from "../../agent";
import { contentBlocksFormat } from "../../formats/content-blocks";
import { child } from "../../kit/scan";

export const amp: Agent = {
  name: "amp",
  label: "Amp",
  support: "documented",
  roots: (host) => [join(xdgDir(host, "DATA"), "amp")],
  discover: (scan) => void scan.addFiles(child(scan.root, "threads"), /^(T-.+)\.json$/),
  formats: [contentBlocksFormat],
  read: async (source, out) => (await import("./read")).readAmp(source, out),
  files: (source) => [source.path],
};
