import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { delimiter } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { PYTHON_PATH } from "./tests/support/python.js";

const shared = {
  setupFiles: ["tests/support/setup.ts"],
  hookTimeout: 120_000,
  experimental: { fsModuleCache: true, fsModuleCachePath: ".cache/vitest" },
};

const unit = {
  ...shared,
  // Only a guard against a hang. The longest tests take 15 seconds of CPU, and a busy machine gives them a tenth of a core.
  testTimeout: 180_000,
  // Node reads the extra certificates at every start, and these tests speak only to their own servers.
  env: { PATH: `${PYTHON_PATH}${delimiter}${process.env.PATH}`, NODE_EXTRA_CA_CERTS: "" },
};

/** A file that replaces a module, or needs one that the shared processes replace, gets a process of its own. */
const mocking = readdirSync("tests", { recursive: true, encoding: "utf8" })
  .map((path) => `tests/${path}`)
  .filter((path) => path.endsWith(".test.ts") && !path.startsWith("tests/real/"))
  .filter((path) => /\bvi\.(mock|doMock|unmock|resetModules)\(/.test(readFileSync(path, "utf8")));

const SLOW = /tests\/(docs\/|examples|integrations\/|properties\/|features\/suite\/|reproduce\/(none|own-engine))/;

/** With no times from an earlier run, Vitest starts the largest files first. Short but slow ones would then end alone. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = ({ project, moduleId }: TestSpecification): boolean =>
      project.name === "unit" && SLOW.test(moduleId);
    return (await super.sort(files)).sort((a, b) => Number(isSlow(b)) - Number(isSlow(a)));
  }
}

export default defineConfig({
  test: {
    // Most tests wait on a child process or a timer, so one more worker than there are cores keeps them all busy.
    maxWorkers: availableParallelism() + 1,
    sequence: { sequencer: SlowFirst },
    globalSetup: ["tests/support/python.ts"],
    experimental: shared.experimental,
    projects: [
      {
        // These files share processes, so that the source is loaded once for each core and not once for each file.
        test: {
          ...unit,
          name: "unit",
          include: ["tests/**/*.test.ts"],
          exclude: ["tests/real/**", ...mocking],
          setupFiles: [...shared.setupFiles, "tests/support/plain-locks.ts"],
          isolate: false,
        },
      },
      { test: { ...unit, name: "unit-mocking", include: mocking } },
      {
        // Real engines and servers are shared by these files, so they take turns.
        test: {
          ...shared,
          name: "real",
          include: ["tests/real/**/*.test.ts"],
          testTimeout: 300_000,
          fileParallelism: false,
        },
      },
    ],
  },
});
