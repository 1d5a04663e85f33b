// Older versions of Amp wrote ~/.local/share/amp/threads/T-<uuid>.json. Current ones keep threads on Amp's server.
import { join } from "node:path";
import { xdgDir } from "../../../platform/host";
import type { Agent } from "../../agent";
import { contentBlocksFormat } from "../../formats/content-blocks";
import { resumeById } from "../../kit/arguments";
import { child } from "../../kit/scan";

export const amp: Agent = {
  name: "amp",
  label: "Amp",
  support: "documented",
  program: "amp",
  roots: (host) => [join(xdgDir(host, "DATA"), "amp")],
  discover: (scan) => void scan.addFiles(child(scan.root, "threads"), /^(T-.+)\.json$/),
  formats: [contentBlocksFormat],
  read: async (source, out) => (await import("./read")).readAmp(source, out),
  resume: (session, start) => resumeById(["amp", "threads", "continue"], session, start),
  files: (source) => [source.path],
};
