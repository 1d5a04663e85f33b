#!/usr/bin/env node
import { launch } from "./launch.mjs";

launch(["cb", ...process.argv.slice(2)]);
