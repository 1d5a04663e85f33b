import { describe, test } from "bun:test";
import { noBrowser, serve, useBrowser } from "../ui/web/support";
import { contractAgents } from "./agents";
import { World } from "./world";

const open = useBrowser();

describe.skipIf(noBrowser).each(contractAgents)("$name", (agent) => {
  test("its new session, and then its next turn, appear on an open page", async () => {
    await using world = await World.start(agent);
    await using web = await serve(world.home);
    await using tab = await open(web.link);
    const { page } = tab;
    await page.getByText("No sessions yet").waitFor();
    await world.cw(agent.name, "-p", "explain ask-heron");
    await page.click(".row");
    await page.locator(".entry").getByText("The answer is reply-heron.").waitFor();
    await world.cw(agent.name, "-c", "-p", "and then ask-plover");
    await page.locator(".entry").getByText("The answer is reply-plover.").waitFor();
  });
});
