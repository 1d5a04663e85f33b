import { BINARY, build } from "../../scripts/build";

let isBuilt = false;

/** Gives the path of dist/cw. The first test of a run that asks for it compiles it, so a unit test never waits. */
export function binary() {
  if (!isBuilt) build(BINARY, {}, { quick: true });
  isBuilt = true;
  return BINARY;
}
