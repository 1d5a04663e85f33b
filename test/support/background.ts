import type { TempHome } from "./home";
import { until } from "./until";

const LOG = ".test-bin/cw.log";

/** Turns on the background process in a home, and counts its runs. Declare it with `await using`, after the home. */
export class Background {
  constructor(private readonly home: TempHome) {
    home.env.CW_BACKGROUND = undefined;
    home.env.CW_LOG = home.write(LOG, "");
  }

  count(event: string) {
    return this.home.read(LOG).split(`ms ${event} {`).length - 1;
  }

  get starts() {
    return this.count("background started");
  }

  /** Waits for every process that has been started, less those that the test has killed. */
  async done(killed = 0) {
    await until(() => this.count("background ended") + killed >= this.starts);
  }

  /** No process outlives the home. */
  [Symbol.asyncDispose]() {
    return this.done();
  }
}
