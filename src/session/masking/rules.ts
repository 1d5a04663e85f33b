// This module is the way into masking's rules. docs/dev/masking.md describes them.
import { COMMAND_RULES } from "./commands";
import { NAMED_RULES } from "./named";
import { Scanner } from "./scan";
import { SHAPE_RULES } from "./shapes";

export { PRIVATE_KEY } from "./shapes";

export function createScanner(): Scanner {
  return new Scanner([...SHAPE_RULES, ...NAMED_RULES, ...COMMAND_RULES]);
}
