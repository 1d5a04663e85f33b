// ZCode, a desktop app and a CLI on one SQLite store, from the maker's type definitions: ~/.zcode/cli/db/db.sqlite.

import { join } from "node:path";
import type { Agent } from "../../agent";
import { claudeText } from "../../formats/claude-text";
import { codexText } from "../../formats/codex-text";
import { hintedParent } from "../../kit/scan";
import { launchZcode, resumeZcode, seedZcode } from "./launch";
import { discoverZcode, readZcode } from "./read";
import { renameZcode } from "./rename";

export const zcode: Agent = {
  name: "zcode",
  label: "ZCode",
  support: "documented",
  program: "zcode",
  roots: (host) => [host.env.ZCODE_SESSION_DB || join(host.home, ".zcode", "cli", "db", "db.sqlite")],
  rootVariable: "ZCODE_SESSION_DB_PATH",
  discover: discoverZcode,
  parentOf: hintedParent,
  // ZCode can import the sessions of other agents.
  formats: [claudeText, codexText],
  read: readZcode,
  launch: launchZcode,
  resume: resumeZcode,
  seed: seedZcode,
  rename: renameZcode,
};
