// Continue's extension and CLI keep ~/.continue/sessions/<id>.json, with an index, sessions.json, among them.
import { join } from "node:path";
import type { Agent } from "../../agent";
import { child } from "../../kit/scan";

export const continueDev: Agent = {
  name: "continue",
  label: "Continue",
  support: "documented",
  roots: (host) => [join(host.home, ".continue")],
  rootVariable: "CONTINUE_GLOBAL_DIR",
  discover: (scan) => void scan.addFiles(child(scan.root, "sessions"), /^(?!sessions\.json)(.+)\.json$/),
  read: async (source, out) => (await import("./read")).readContinue(source, out),
  files: (source) => [source.path],
};
