#!/usr/bin/env node
import { launch } from "./binary.mjs";

launch(["cb", ...process.argv.slice(2)]);
