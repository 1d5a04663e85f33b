import { spyOn } from "bun:test";
import * as fs from "node:fs";
import { errorCode } from "../../../src/platform/errors";

// Under Wine, Bun's recursive delete fails on a folder that holds a dot folder, as a scratch home and a build's do.
// The run's whole drive is thrown away, and the binary under test is another process, which this does not reach.
const { rmSync } = fs;
spyOn(fs, "rmSync").mockImplementation((path, options) => {
  try {
    rmSync(path, options);
  } catch (error) {
    if (errorCode(error) !== "ENOTEMPTY") throw error;
  }
});
