import { TempHome } from "../../support/home";

// Under Wine, Bun's recursive delete fails on a folder that holds a dot folder. The run's whole drive is thrown away.
TempHome.prototype[Symbol.dispose] = () => {};
