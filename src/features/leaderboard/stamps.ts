import { byName, groupBy } from "../../common/collections.js";
import { cellKey, distinct, type Settings, type SubmissionScore, unknown } from "./entry.js";

/** Scores that may be ranked together. */
export interface Comparable {
  stamp: Settings;
  agents: string[];
  entries: SubmissionScore[];
}

interface Batch {
  stamp: Settings;
  /** From a paper to its rubric's hash. */
  rubrics: Map<string, string>;
  entries: SubmissionScore[];
}

/** The names of the settings that have more than one value. */
export function varying(all: readonly Settings[]): string[] {
  return distinct(all.flatMap(Object.keys)).filter((name) => distinct(all.map((one) => one[name])).length > 1);
}

/** One agent's entries under one stamp, in as many batches as any paper has rubrics. */
function batchesOf(entries: SubmissionScore[]): Batch[] {
  const papers = [...groupBy(entries, ({ paper }) => paper).values()];
  const versions = papers.map((own) => [...groupBy(own, ({ rubric }) => rubric ?? "").values()]);
  const count = versions.reduce((most, own) => Math.max(most, own.length), 0);
  return Array.from({ length: count }, (_, index) => {
    const chosen = versions.flatMap((own) => own[index] ?? own[0] ?? []);
    const rubrics = new Map(chosen.map(({ paper, rubric }) => [paper, rubric ?? ""]));
    return { stamp: entries[0]?.stamp ?? {}, rubrics, entries: chosen };
  });
}

const agree = (a: Batch, b: Batch): boolean =>
  JSON.stringify(a.stamp) === JSON.stringify(b.stamp) &&
  [...b.rubrics].every(([paper, rubric]) => (a.rubrics.get(paper) ?? rubric) === rubric);

function mergedBatches(stamped: SubmissionScore[]): Batch[] {
  const merged: Batch[] = [];
  const own = groupBy(stamped, ({ agent, stamp }) => JSON.stringify([agent, stamp]));
  for (const batch of [...own.values()].flatMap(batchesOf)) {
    const home = merged.find((other) => agree(other, batch));
    if (!home) {
      merged.push(batch);
      continue;
    }
    home.entries = home.entries.concat(batch.entries);
    home.rubrics = new Map([...home.rubrics, ...batch.rubrics]);
  }
  return merged.sort((a, b) => b.entries.length - a.entries.length);
}

/** The stamp, with the rubric of each paper that another batch of that stamp graded against a different one. */
function fullStamp(batch: Batch, all: readonly Batch[]): Settings {
  const alike = all.filter(({ stamp }) => JSON.stringify(stamp) === JSON.stringify(batch.stamp));
  const disputed = [...batch.rubrics].filter(([paper, rubric]) =>
    alike.some(({ rubrics }) => (rubrics.get(paper) ?? rubric) !== rubric),
  );
  return { ...batch.stamp, ...Object.fromEntries(disputed.map(([paper, hash]) => [`rubric of ${paper}`, hash])) };
}

/** A paper that was graded only under other settings was submitted, so it must not count as missing. */
function gradedElsewhere(
  here: readonly SubmissionScore[],
  stamped: readonly SubmissionScore[],
  top: number | null,
): SubmissionScore[] {
  const [agents, filled] = [new Set(here.map(({ agent }) => agent)), new Set(here.map(cellKey))];
  return stamped
    .filter((entry) => agents.has(entry.agent) && !filled.has(cellKey(entry)))
    .map((entry) => (entry.status === "disqualified" ? entry : { ...entry, ...unknown(ELSEWHERE, top) }));
}

const ELSEWHERE = "Graded only under other settings.";

/** A rubric of metrics alone has no prompt and asks no judge, so it joins the other papers if they were graded alike. */
function alignUnjudged(entries: SubmissionScore[]): SubmissionScore[] {
  const stamps = [...new Map(entries.map(({ stamp }) => [JSON.stringify(stamp), stamp])).values()].filter(Boolean);
  const bare = stamps.find((stamp) => stamp?.prompt === "none");
  const home = stamps.find((stamp) => stamp?.prompt !== "none");
  if (stamps.length !== 2 || !bare || !home || bare.mode !== home.mode || bare.masked !== home.masked) return entries;
  return entries.map((entry) => (entry.stamp ? { ...entry, stamp: home } : entry));
}

const withoutView = ({ window: _, figures: __, ...rest }: Settings): string => JSON.stringify(rest);

/** The first release did not record a judge's window or figures. Its runs join their like, if that is beyond doubt. */
function alignUnrecorded(entries: SubmissionScore[]): SubmissionScore[] {
  const recorded = new Map(entries.flatMap(({ stamp }) => (stamp?.window ? [[JSON.stringify(stamp), stamp]] : [])));
  const alike = groupBy([...recorded.values()], withoutView);
  return entries.map((entry) => {
    const [only, second] = (entry.stamp && !entry.stamp.window && alike.get(withoutView(entry.stamp))) || [];
    return only && !second ? { ...entry, stamp: only } : entry;
  });
}

/** Groups the entries by how they were graded, largest group first. Ungraded ones join each group of their agent. */
export function splitByStamp(given: SubmissionScore[], agents: readonly string[], top: number | null): Comparable[] {
  const entries = alignUnjudged(alignUnrecorded(given));
  const [stamped, unstamped] = [entries.filter(({ stamp }) => stamp), entries.filter(({ stamp }) => !stamp)];
  const batches = mergedBatches(stamped);
  if (batches.length <= 1) return [{ stamp: batches[0]?.stamp ?? {}, agents: [...agents], entries }];
  const graded = new Set(stamped.map(({ agent }) => agent));
  return batches.map((batch, index) => {
    const ungraded = index === 0 ? agents.filter((agent) => !graded.has(agent)) : [];
    const own = new Set([...batch.entries.map(({ agent }) => agent), ...ungraded]);
    return {
      stamp: fullStamp(batch, batches),
      agents: [...own],
      entries: [
        ...batch.entries,
        ...gradedElsewhere(batch.entries, stamped, top),
        ...unstamped.filter(({ agent }) => own.has(agent)),
      ],
    };
  });
}

/** Every value of each setting, for a ranking that mixes them. */
export function mixedStamp(all: readonly Settings[]): Settings {
  const valuesOf = (name: string): string[] => distinct(all.map((one) => one[name] ?? "none")).sort(byName);
  return Object.fromEntries(distinct(all.flatMap(Object.keys)).map((name) => [name, valuesOf(name).join(" / ")]));
}
