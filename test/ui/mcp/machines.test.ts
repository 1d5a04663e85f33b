import { expect, test } from "bun:test";
import { hasSshd } from "../../../scripts/loopback-sshd";
import { SECRET } from "../../features/context/hooks/support";
import { Fleet } from "../../features/machines/support";
import { inTwoTerminals, withRun } from "../../support/places";
import { connect } from "./support";

test.skipIf(!hasSshd)("other machines are searched and read only while the user allows it", async () => {
  using fleet = new Fleet();
  const { here } = fleet;
  const there = await fleet.add("laptop");
  await here.cw("machines", "laptop");
  const { id } = there.session("codex", { steps: [{ user: "fix the deadlock" }, { reply: `Done with ${SECRET}` }] });
  withRun(there, [{ reply: "a race condition" }]);
  inTwoTerminals(there);
  await using mcp = await connect(here);
  const search = (query: string) => mcp.call("search-sessions", { query, machines: true });
  const open = async (query: string) => mcp.call("read-session", JSON.parse(/\{"id.*/.exec(await search(query))[0]));
  expect(await search("deadlock")).toMatch(/^ERROR the user has not let/);

  await here.cw("config", "set", "mcp.machines", "true");
  expect(await mcp.call("search-sessions", { query: "deadlock" })).toBe("No session matches.");
  expect(await mcp.call("read-session", { id })).toMatch(/^ERROR no session/);
  const [, short] = /^(\S+) \| codex \| on laptop \|/m.exec(await search("deadlock"));
  expect(await mcp.call("read-session", { id: short })).toContain("Done with [redacted]");
  expect(await mcp.call("read-session", { id, find: "unsaid" })).toMatch(/^ERROR the session does not have/);
  expect(await open("race condition")).toContain("a race condition");
  expect(await open("walrus")).toMatch(/walrus.*tusks/s);

  here.write(`${here.bin}/ssh`, "#!/bin/sh\necho 'no route to host' >&2\nexit 255\n", 0o755);
  expect(await search("deadlock")).toMatch(/^No session matches.*laptop/s);
  await here.cw("config", "unset", "mcp.machines");
  expect(await mcp.call("read-session", { id })).toMatch(/^ERROR the user has not let/);
});
