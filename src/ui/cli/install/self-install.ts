import { binDir } from "../../../features/upkeep/install/launchers";
import { pathAdvice, selfInstall } from "../../../features/upkeep/install/self-install";
import { type Host, tildePath } from "../../../platform/host";
import { defineCommand, yesOption } from "../command";
import { print, tell, warn } from "../output";
import { versionLine } from "../version";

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
