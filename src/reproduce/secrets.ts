import { missingKey } from "../common/errors.js";
import { say } from "../common/wording.js";
import { readEnvFile } from "./env-file.js";
import { type SandboxSettings, variableName } from "./settings.js";

/** Masking a shorter value would shred ordinary text and hide nothing. */
const MIN_SECRET_LENGTH = 4;

type Environment = Readonly<Record<string, string | undefined>>;

type Variables = Pick<SandboxSettings, "env" | "secrets" | "aliases" | "variableFiles">;

/** The host's variables, with those from files laid over them. A copy, so that a secret that is unset later is still masked. */
export function environmentOf({ variableFiles = {} }: Pick<Variables, "variableFiles">): Environment {
  const files = new Map([...new Set(Object.values(variableFiles))].map((file) => [file, readEnvFile(file)]));
  const read = Object.entries(variableFiles).map(([name, file]) => [name, files.get(file)?.get(name) ?? ""]);
  return { ...process.env, ...Object.fromEntries(read) };
}

/** The value of `NAME=value`, or that of `NAME` in `env`. */
export function variableValue(entry: string, env: Environment = process.env): string | undefined {
  return entry.includes("=") ? entry.slice(entry.indexOf("=") + 1) : env[entry];
}

/** What the sandbox would get, by name. One that is asked for and not set is undefined. */
export function variablesOf(settings: Variables): Environment {
  const env = environmentOf(settings);
  const entries = [...settings.env, ...settings.secrets];
  const values = Object.fromEntries(entries.map((entry) => [variableName(entry), variableValue(entry, env)]));
  const aliases = Object.entries(settings.aliases ?? {}).map(([alias, name]) => [alias, values[name] ?? ""]);
  return { ...values, ...Object.fromEntries(aliases) };
}

/** The only variables of the user's that enter a sandbox. Each one is required. */
export function namedVariables(settings: SandboxSettings): Record<string, string> {
  const values = Object.entries(variablesOf(settings));
  const missing = values.flatMap(([name, value]) => (value === undefined ? name : []));
  if (missing.length > 0) {
    throw missingKey`@sandbox.secrets The sandbox needs ${missing.join(", ")}, which this shell does not set. Export it first, or add {sandbox.envFiles}.`;
  }
  return Object.fromEntries(values.map(([name, value = ""]) => [name, value]));
}

/** Longest first, so that a secret that contains another is masked whole. */
function secretsOf(names: readonly string[], env: Environment): { value: string; mask: string }[] {
  return names
    .map((name) => ({ value: env[name]?.trim() ?? "", mask: `[secret ${name}]` }))
    .filter(({ value }) => value.length >= MIN_SECRET_LENGTH)
    .sort((a, b) => b.value.length - a.value.length);
}

/** Replaces the values of the named variables, as in `[secret HF_TOKEN]`. */
export function maskSecrets(text: string, names: readonly string[], env: Environment = process.env): string {
  return secretsOf(names, env).reduce((masked, { value, mask }) => masked.replaceAll(value, mask), text);
}

export interface StreamMask {
  push(chunk: Buffer): Buffer;
  end(): Buffer;
}

/** Masks a byte stream. Bytes that may be the start of a secret are held until the next chunk settles it. */
export function createStreamMask(names: readonly string[], env: Environment = process.env): StreamMask {
  // Latin-1 maps bytes to characters one to one, so binary output and split characters pass unharmed.
  const masks = new Map(secretsOf(names, env).map(({ value, mask }) => [Buffer.from(value).toString("latin1"), mask]));
  if (masks.size === 0) return { push: (chunk) => chunk, end: () => Buffer.alloc(0) };
  const values = [...masks.keys()];
  const pattern = new RegExp(values.map((value) => value.replace(/\W/g, "\\$&")).join("|"), "g");
  let held = "";

  function unsettledFrom(text: string): number {
    for (let at = Math.max(0, text.length - (values[0]?.length ?? 0) + 1); at < text.length; at++) {
      const rest = text.slice(at);
      if (values.some((value) => value.length > rest.length && value.startsWith(rest))) return at;
    }
    return text.length;
  }

  function release(text: string, upTo: number): Buffer {
    let masked = "";
    let at = 0;
    for (const match of text.matchAll(pattern)) {
      if (match.index >= upTo) break;
      masked += text.slice(at, match.index) + masks.get(match[0]);
      at = match.index + match[0].length;
    }
    held = text.slice(Math.max(at, upTo));
    return Buffer.from(masked + text.slice(at, upTo), "latin1");
  }

  return {
    push(chunk) {
      const text = held + chunk.toString("latin1");
      return release(text, unsettledFrom(text));
    },
    end: () => release(held, held.length),
  };
}

/** The variables that the paper needs and that the sandbox would not get, or would get empty. */
export function missingNeeds(settings: SandboxSettings): string[] {
  const values = variablesOf(settings);
  return (settings.needs ?? []).filter((name) => !values[name]?.trim());
}

/** For a dry run, to follow the paper's id. Null when nothing is missing. */
export function missingNeedsNote(settings: SandboxSettings): string | null {
  const missing = missingNeeds(settings);
  if (missing.length === 0) return null;
  return say`needs ${missing.join(" and ")}, which the sandbox would not get. If the script fails, what depends on it stays ungraded. Add {sandbox.envFiles: ["FILE"]}, or {sandbox.secrets: ["${missing[0]}"]}.`;
}
