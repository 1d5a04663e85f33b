import { agents } from "../../../agents/registry";
import { UsageError } from "../../../platform/errors";
import { nearest } from "../../../platform/suggest";
import { isPleasantry } from "../../../session/titles";
import { type CommandTable, takesReference } from "../command";

/**
 * Refuses a word after `cw REF` that was probably meant for a tool or a command, and would be sent to the model. It is
 * suspect only alone or before a quoted prompt.
 */
export async function refuseNearMiss(commands: CommandTable, ref: string, words: string[]): Promise<void> {
  const [word = "", quoted = " ", ...others] = words;
  if (!/^\w[\w-]*$/.test(word) || isPleasantry(word) || !/\s/.test(quoted) || others.length > 0) return;
  const tools = agents.filter(({ write, seed }) => write || seed).map(({ name }) => name);
  const meant = nearest(word, [...tools, "fork", ...commands.words()]) ?? "";
  const refusal = (line: string): UsageError =>
    new UsageError(`"${word}" was not sent`, `did you mean ${line}? cw resume ${ref} ${word} sends it as a prompt`);
  if (tools.includes(meant)) throw refusal(meant);
  if (meant === "fork") throw refusal("--fork");
  const command = await commands.find(meant)?.load();
  if (command && takesReference(command)) throw refusal(`cw ${meant} ${ref}`);
}
