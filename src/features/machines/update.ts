import type { Catalog } from "../../catalog/catalog";
import { describeError } from "../../platform/errors";
import { capture } from "../../platform/process";
import { sanitize } from "../../session/text";
import { ownBinary } from "../upkeep/install/launchers";
import { reachableMachines } from "./fleet";
import { machineName } from "./identity";
import type { Reply } from "./ssh";
import { remoteAt } from "./targets";

const MAX_OUTPUT_BYTES = 8e6;

export interface MachineUpdate {
  machine: string;
  ok: boolean;
  output: string;
}

/** Runs `cw update` here and on every known machine at once. `onDone` hears of each as it ends. */
export function updateMachines(
  catalog: Catalog,
  scope: string[],
  onDone: (update: MachineUpdate) => void,
): Promise<MachineUpdate[]> {
  const { host } = catalog;
  const args = ["update", ...scope];
  const attempt = async (machine: string, run: () => Promise<Reply>): Promise<MachineUpdate> => {
    const update = await run().then(
      ({ exitCode, stdout, stderr }) => ({ machine, ok: exitCode === 0, output: sanitize(stderr + stdout).trim() }),
      (error: unknown) => ({ machine, ok: false, output: describeError(error) }),
    );
    onDone(update);
    return update;
  };
  return Promise.all([
    attempt(machineName(host), async () => capture(host, { argv: [ownBinary(), ...args] })),
    ...reachableMachines(catalog).map(({ target, name }) =>
      attempt(name, async () => {
        const remote = remoteAt(host, target);
        const reply = await remote.cw(args, "batch", { maxBytes: MAX_OUTPUT_BYTES, timed: "connection" });
        // There cw's own stderr has joined its stdout, and the rest is the shell's complaint at having no terminal.
        return (await remote.shell()) === "posix" && reply.stdout ? { ...reply, stderr: "" } : reply;
      }),
    ),
  ]);
}
