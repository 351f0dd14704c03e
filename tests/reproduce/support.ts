import { chmodSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../src/common/processes.js";
import { folder } from "../support/files.js";

const BASICS =
  "sh bash env cat chmod rm grep cut du sleep touch ln mktemp mkdir cp seq head yes true false taskset setsid";
const PROGRAMS = BASICS.split(" ").map((name) => [name, findProgram(name)]);

/** A PATH with basic tools and these stand-ins alone, so that no test finds an engine or a GPU of the machine's. */
export function pathWith(standIns: Record<string, string> = {}) {
  const bin = folder(
    Object.fromEntries(Object.entries(standIns).map(([name, body]) => [name, `#!/bin/sh\n${body}\n`])),
  );
  for (const name of Object.keys(standIns)) chmodSync(join(bin, name), 0o755);
  for (const [name, program] of PROGRAMS) if (program) symlinkSync(program, join(bin, name));
  chmodSync(bin, 0o755);
  return bin;
}

export const TWO_GPUS = "echo '0, GPU-aaaa, NVIDIA H100, 550.54'; echo '1, GPU-bbbb, NVIDIA A100, 550.54'";

/** Live processes whose command line holds this text. */
export function processesWith(text: string) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(text);
    } catch {
      return false;
    }
  });
}
