// The kernel's lock costs a process for each folder, which is a quarter of a small grade. So library calls in the shared
// test processes lock as on a system with no `flock`. Commands take the real lock, and so does tests/common/lock.test.ts.
import { vi } from "vitest";

vi.mock("../../src/common/processes.js", async (original) => {
  const real = await original();
  return {
    ...real,
    kernelLock: async (file, mode) => (mode === "shared" ? real.kernelLock(file, mode) : "unsupported"),
  };
});
