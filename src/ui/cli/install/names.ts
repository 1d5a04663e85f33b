import { type Alias, addAliases, listAliases, removeAliases } from "../../../features/upkeep/install/aliases";
import { versionLine } from "../../../features/upkeep/install/build-info";
import { binDir } from "../../../features/upkeep/install/launchers";
import { pathAdvice, selfInstall } from "../../../features/upkeep/install/self-install";
import { UsageError } from "../../../platform/errors";
import { type Host, tildePath } from "../../../platform/host";
import { alignColumns } from "../../display/columns";
import { defineCommand, jsonOption, yesOption } from "../command";
import { print, printJson, tell, warn } from "../output";

const REMARKS: Record<Alias["state"], string> = {
  ok: "",
  missing: "missing; cw alias add makes it again",
  python: "starts the Python crossweave; cw alias add switches it",
  other: "another program has this name",
};

export const aliasAdd = defineCommand({
  usage: "[NAME...]",
  details:
    "Launchers go in ~/.local/bin, or CROSSWEAVE_BIN_DIR. With no NAME, every name in\n" +
    "~/.config/crossweave/aliases.json is made again, which sets up a new machine.",
  options: yesOption,
  examples: ["cw alias add ai xx", "cw alias add"],
  ignoresConfig: true,
  async run({ host, words }) {
    for (const { name, path } of addAliases(host, words)) print(`Added ${name} (${tildePath(host, path)})`);
    advisePath(host);
  },
});

export const aliasList = defineCommand({
  options: jsonOption,
  examples: ["cw alias list"],
  ignoresConfig: true,
  async run({ host, flags }) {
    const aliases = listAliases(host);
    if (flags.json) printJson(aliases);
    else if (aliases.length === 0) tell("No aliases. cw alias add NAME makes one.");
    else print(alignColumns(aliases.map(({ name, path, state }) => [name, tildePath(host, path), REMARKS[state]])));
  },
});

export const aliasRemove = defineCommand({
  usage: "ALIAS...",
  options: yesOption,
  examples: ["cw alias remove xx"],
  ignoresConfig: true,
  async run({ host, words }) {
    if (words.length === 0) throw new UsageError("name the alias to remove", "cw alias list shows them");
    for (const { name, path, state } of removeAliases(host, words)) {
      if (state === "other") warn(`left ${tildePath(host, path)} in place: it is another program now`);
      print(`Removed ${name}`);
    }
  },
});

export function advisePath(host: Host): void {
  const advice = pathAdvice(host);
  if (advice) tell(`${tildePath(host, binDir(host))} is not on PATH. Add it, then open a new terminal:\n  ${advice}`);
}

export const selfInstallCommand = defineCommand({
  details:
    "The installers end with this step. CROSSWEAVE_BIN_DIR names another folder.\n" +
    "An unrelated command keeps its name; links to the Python crossweave are taken over.",
  options: yesOption,
  examples: ["./cw self-install"],
  ignoresConfig: true,
  async run({ host }) {
    const { binary, commands, skipped, shadowedBy } = await selfInstall(host);
    for (const { name, path } of skipped) warn(`skipped the name ${name}: ${path} is another program`);
    for (const path of shadowedBy) warn(`${path} is found on PATH instead; uninstall that copy to use this one`);
    print(`Installed ${versionLine()} as ${tildePath(host, binary)}\nCommands: ${commands.join(", ")}`);
    advisePath(host);
  },
});
