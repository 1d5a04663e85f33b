#!/usr/bin/env node
import { launch } from "./binary.mjs";

launch(process.argv.slice(2));
