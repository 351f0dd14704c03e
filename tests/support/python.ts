// The tests start Python thousands of times. A version manager's shim and the start-up hooks of installed packages
// each take several times as long as Python itself, so the tests use a virtual environment that has neither.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { shellWord } from "../../src/reproduce/programs.js";

const HOME = fileURLToPath(new URL("../../.cache/python", import.meta.url));
const MEASURE = fileURLToPath(new URL("../../data/sandbox/measure.py", import.meta.url));
const [PYTHON, LAUNCHER] = [join(HOME, "bin/python3"), join(HOME, "launcher/python3")];
export const PYTHON_PATH = [join(HOME, "launcher"), join(HOME, "bin")].join(delimiter);

/** The machine's packages stay importable, pip among them: a folder that a .pth file names has no hooks run. */
const CREATE = `
import glob, site, sys, venv
venv.create(sys.argv[1], symlinks=True)
with open(glob.glob(glob.escape(sys.argv[1]) + "/lib/*/site-packages")[0] + "/machine.pth", "w") as file:
    file.write("\\n".join(site.getsitepackages()))`;

/**
 * Vitest runs this once, before all tests. Every sandbox asks Python to describe itself, and with no GPU the answer
 * never changes. So the real script is run here, and the launcher repeats what it said.
 */
export function setup() {
  if (!existsSync(PYTHON)) {
    rmSync(HOME, { recursive: true, force: true });
    execFileSync("python3", ["-c", CREATE, HOME]);
  }
  const question = ["-I", MEASURE, "0"];
  const answer = execFileSync(PYTHON, question, { encoding: "utf8" }).trim();
  const repeat = `[ "$*" = ${shellWord(question.join(" "))} ] && echo ${shellWord(answer)} && exit`;
  mkdirSync(join(LAUNCHER, ".."), { recursive: true });
  writeFileSync(LAUNCHER, `#!/bin/sh\n${repeat}\nexec ${shellWord(PYTHON)} "$@"\n`, { mode: 0o755 });
}

/** Puts that Python in a folder of programs. */
export const addPython = (bin: string) => copyFileSync(LAUNCHER, join(bin, "python3"));
