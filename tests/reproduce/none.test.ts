import { describe } from "vitest";
import { runsScripts } from "./contract.js";
import { pathWith } from "./support.js";

describe.skipIf(process.platform !== "linux")("the engine none", () => {
  runsScripts({ flags: ["--sandbox", "none"], sharesProcess: true, env: () => ({ PATH: pathWith() }) });
});
