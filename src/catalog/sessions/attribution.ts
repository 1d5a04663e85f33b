import { companionIds } from "../../agents/hosts/companion";
import { swapdexAccounts } from "../../agents/hosts/swapdex";
import { requireAgent } from "../../agents/registry";
import { activeRoots, homeOf } from "../../agents/stores";
import { extraHomes } from "../../platform/homes";
import type { Host } from "../../platform/host";
import type { Session } from "../../session/model";

/** Adds what other programs know of sessions: Companion's id for one, and the account that it ran under. */
export async function withAttribution(host: Host, sessions: Session[]): Promise<Session[]> {
  let attributed = sessions;
  for (const home of [host, ...extraHomes(host)]) {
    const [companionOf, accountOf] = [await companionIds(home), await swapdexAccounts(home)];
    if (!companionOf && !accountOf) continue;
    const stores = new Map<string, { inHome: boolean; switched: boolean }>();
    attributed = attributed.map((session) => {
      const { tool, root } = session;
      const agent = requireAgent(tool);
      const store = stores.get(tool + root) ?? {
        inHome: homeOf(agent, root, host) === home,
        // Any other profile has a login of its own.
        switched: [...agent.roots(home), ...activeRoots(agent, home)].includes(root),
      };
      stores.set(tool + root, store);
      if (!store.inHome) return session;
      return {
        ...session,
        companion: companionOf?.(session),
        account: store.switched ? accountOf?.(session) : undefined,
      };
    });
  }
  return attributed;
}
