import { formatBytes, listFiles, plural } from "../../common/format.js";
import { escapeRegExp } from "../../common/text.js";
import { MIN_FREE_BYTES } from "../disk.js";
import type { Failure } from "./failures.js";
import { type Lack, type Situation, saying } from "./lack.js";
import { NOT_FOUND } from "./steps.js";

const OLDEST_PYTHON_MINOR = 11;
const LOW_BYTES = 2 ** 30;
/** Faster than a script writes to any disk. A disk that it could not have filled in its time was not full. */
const WRITE_BYTES_PER_SECOND = 2e9;

const IS_ABSENT =
  /not found|no such file|no module named|not (?:installed|available)|(?:not|n't|unable to) (?:find|exec)|is required/i;
const USES_ROOT =
  /\b(?:sudo\s|apt(?:-get)?\s+(?:-\S+\s+)*(?:install|update)|dpkg\s+-i|add-apt-repository|update-alternatives)/;
const SYSTEM_FOLDER = /(?:^|[\s'"‘`])\/(?!submission|tmp|dev|proc|sys)\w+/m;

function programLack(name: string, { sources }: Situation): Lack {
  const named = new RegExp(`(?:^|[\\s'"‘\`(]|/usr/bin/)${escapeRegExp(name)}(?![\\w+-]|\\.\\w)`, "m");
  // As a word of a sentence, "make" or "find" is not the program.
  const inError = /^[a-z]+$/.test(name)
    ? new RegExp(`${named.source}(?:[:'"’\`)]|$| (?:is |was )?not\\b| is required)`)
    : named;
  const isCompiler = /^(?:gcc|g\+\+|gfortran)$/.test(name);
  function explains({ command, status, output, role }: Failure): boolean {
    if (named.test(command) && (status === NOT_FOUND || /^(?:command -v|which|type|hash) /.test(command))) return true;
    // A build prints its real trouble well before its last line.
    const lines = output.split("\n").slice(role === "work" ? -12 : 0);
    return lines.some(
      (line) => (inError.test(line) && IS_ABSENT.test(line)) || (isCompiler && /\bno \S*\s?compiler/i.test(line)),
    );
  }
  const isCalled = new RegExp(`(?:^|[|;&(]|-m)\\s*${escapeRegExp(name)} +[^\\s=]`, "m").test(sources.text);
  const fault = `The script needs ${name}, which the default image has and this sandbox lacks.`;
  return { explains, fault, ...(isCalled && { warning: `The submission calls ${name}, which this sandbox lacks.` }) };
}

function pathLack(path: string, { sources }: Situation): Lack {
  const named = new RegExp(`(?<![\\w./}-])${path}\\b`);
  const fault = `The submission expects to be at ${path}, which this sandbox cannot give it.`;
  const isUsed = named.test(sources.text);
  return { explains: saying(named), fault, isUsed, ...(isUsed && { warning: fault }) };
}

export function programLacks(situation: Situation): Lack[] {
  const { missing, python } = situation.machine;
  const lacks = missing.map((name) => (name.startsWith("/") ? pathLack : programLack)(name, situation));
  if (python === null || Number(python.split(".")[1]) >= OLDEST_PYTHON_MINOR) return lacks;
  const warning = `The sandbox has Python ${python}, and the default image has 3.11 and 3.12.`;
  const explains = saying(
    /^SyntaxError|^ImportError|^AttributeError|'type'|'tomllib'|requires (?:a different )?python/im,
  );
  return [...lacks, { explains, warning, fault: `The script may need a newer Python. ${warning}`, looksLikeBug: true }];
}

export function rootLacks({ engine, runtime, sources }: Situation): Lack[] {
  const onlyRoot: Lack = {
    fault: "A package failed to install where root is the only user. Docker and Podman have the others too.",
    explains: ({ output }) => engine.runsAsChild && output.includes("dpkg returned an error code"),
  };
  if (runtime.writableSystem) return [onlyRoot];
  const fault = `The submission uses sudo or apt, and the engine "${engine.name}" cannot give it a system of its own to change here. Docker and Podman can.`;
  const root: Lack = {
    fault,
    explains: ({ command, status, cause }) =>
      (USES_ROOT.test(command) && status !== NOT_FOUND) || /are you root\?|\/var\/lib\/(?:dpkg|apt)/.test(cause),
    ...(USES_ROOT.test(sources.text) && { warning: fault }),
  };
  const readOnly: Lack = {
    fault: "The script writes to system folders, which this engine cannot let it change here. Docker and Podman can.",
    explains: ({ cause }) =>
      (/Read-only file system|Permission denied/.test(cause) && SYSTEM_FOLDER.test(cause)) ||
      /RECORD file (?:was )?not found|no RECORD file/.test(cause),
  };
  return [root, readOnly];
}

export function diskLacks({ machine }: Situation, seconds: number): Lack[] {
  const { shared_memory, ...disks } = machine.free_bytes;
  const free = Math.min(...Object.values(disks).map((bytes) => bytes ?? Infinity));
  const couldFill = Math.max(LOW_BYTES, seconds * WRITE_BYTES_PER_SECOND);
  const lacks: Lack[] = [];
  // With no measure at all, the script's word is all that there is.
  if (free < couldFill || free === Infinity) {
    lacks.push({
      fault: "A disk filled up during the run.",
      explains: saying(
        /No space left on device|quota exceeded|not enough (?:free )?(?:disk )?space|No usable temporary dir/i,
      ),
      isUsed: free < MIN_FREE_BYTES,
      ...(free < LOW_BYTES && { warning: `A disk in the sandbox has only ${formatBytes(free)} free.` }),
    });
  }
  if (shared_memory !== null && shared_memory < LOW_BYTES) {
    const fault = `The sandbox has only ${formatBytes(shared_memory)} of shared memory.`;
    lacks.push({ fault, explains: saying(/shared memory|\/dev\/shm|Bus error/i) });
  }
  return lacks;
}

export function cpuLacks({ machine: { cpus }, settings }: Situation): Lack[] {
  if (cpus === null || cpus >= Math.floor(settings.cpus ?? 2)) return [];
  const warning = `The sandbox has only ${plural(cpus, "CPU")}.`;
  const fault = `The script ran out of time. ${warning} Give it more, or pass --cpus ${cpus} to count this against it.`;
  return [{ warning, fault, explains: () => false, slows: true }];
}

/** Libraries that read a variable without the script naming it. */
const READERS: Record<string, RegExp> = {
  OPENAI: /\bopenai\b/i,
  ANTHROPIC: /\banthropic\b/i,
  HF: /from_pretrained|load_dataset|huggingface|\btransformers\b/i,
};
const WANTS_KEY = /api.?key|access token|\b40[13]\b|gated|unauthori[sz]ed|authenticat|credentials/i;

export function variableLacks({ machine, sources }: Situation): Lack[] {
  return machine.missing_variables.map((name) => {
    const warning = `The paper needs ${name}, which is not set in the sandbox. Give it with --env-file or --secret.`;
    const isUsed = sources.text.includes(name) || Boolean(READERS[name.split("_")[0] ?? ""]?.test(sources.text));
    const explains: Lack["explains"] = ({ cause }) => cause.includes(name) || (isUsed && WANTS_KEY.test(cause));
    return { warning, fault: warning, explains, isUsed };
  });
}

export function fileLacks({ sources: { unfetched } }: Situation): Lack[] {
  if (unfetched.length === 0) return [];
  const fault = `The submission uses ${listFiles(unfetched, 3)}, which Git did not fetch. Run "git submodule update --init" and "git lfs pull" in a clone, and give that folder.`;
  // Absent code fails at its import, and a pointer in place of data fails in whatever reads it.
  const explains: Lack["explains"] = ({ role, ownership }) => role !== "printed" && ownership !== "bug";
  return [{ fault, warning: fault, explains, isUsed: true }];
}
