import { findAgent } from "../../agents/registry";
import { planPicker, planResume } from "../../launch/plan";
import { defineCommand } from "../command";
import { takeSession, withCatalog } from "../sessions";
import { printPlan, runPlan } from "./run-plan";

export const resume = defineCommand({
  usage: "[TOOL] REF [words]",
  details:
    "REF is a row of the last listing or an id prefix; `cw REF` is the short form. The agent starts in the\n" +
    "session's own directory, and any words are sent as the next prompt. A tool alone opens its own picker.",
  options: { "dry-run": { help: "print the command and run nothing" } },
  examples: ["cw resume 3", "cw resume kimi 97946bc7", 'cw resume 3 "now add tests"', "cw resume claude"],
  async run({ host, flags, words }) {
    const picker = words.length === 1 && findAgent(words[0]);
    const plan = picker
      ? planPicker(picker)
      : await withCatalog(host, async (catalog) => {
          const { session, rest } = await takeSession(catalog, words);
          return planResume(host, session, rest.join(" "));
        });
    if (!flags["dry-run"]) return runPlan(host, plan);
    printPlan(plan);
  },
});
