import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { formatCount, formatUsd, plural } from "../../../common/format.js";
import {
  Bar,
  Card,
  Header,
  type StateNote,
  StateTags,
  Table,
  Tags,
  Title,
  useKept,
  usePaged,
  usePlace,
} from "../../report/browser/index.js";
import type { RunEntry, RunListing } from "../data.js";
import { useLive } from "./server.js";
import { Loading, Problem } from "./status.js";

const linkToRun = (run: string, compare?: string): string =>
  `/?${new URLSearchParams(compare ? { run, compare } : { run })}`;

const scoreOf = (entry: RunEntry): number => ("summary" in entry ? entry.summary.range[0] : -1);

const notesOf = (entry: RunEntry): StateNote[] =>
  "problem" in entry ? [] : ("summary" in entry ? entry.summary : entry.ungraded).notes;

/** A run's name and state. One that has stopped says why, and how to go on. */
function Name({ entry, name, warnings = [] }: { entry: RunEntry; name: string; warnings?: string[] }): VNode {
  const notes = notesOf(entry);
  const stopped = notes.find(({ kind, tone }) => kind === "work" && tone !== "live");
  return (
    <td>
      <a href={linkToRun(entry.id)}>{name}</a> <StateTags notes={notes} />
      {entry.id !== name && <p class="note">{entry.id}</p>}
      <Tags names={warnings.filter((warning) => !notes.some(({ text }) => warning.endsWith(text)))} />
      {stopped && (
        <details class="note">
          <summary>Why it stopped</summary>
          {stopped.text}
          {stopped.command && <code class="command">{stopped.command}</code>}
        </details>
      )}
    </td>
  );
}

function matches(entry: RunEntry, search: string): boolean {
  const { name = "", paper = "", judge = "" } = "summary" in entry ? entry.summary : {};
  const tags = notesOf(entry).map(({ tag }) => tag);
  const text = [entry.id, name, paper, judge, ...tags].join(" ").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

function Row({ entry, isPicked, pick }: { entry: RunEntry; isPicked: boolean; pick: () => void }): VNode {
  if ("problem" in entry)
    return (
      <tr>
        <td />
        <td colSpan={6}>
          {entry.id} <p class="notice">{entry.problem}</p>
        </td>
      </tr>
    );
  if ("ungraded" in entry)
    return (
      <tr>
        <td />
        <Name entry={entry} name={entry.ungraded.name} />
        <td class="wide">{entry.ungraded.paper.id}</td>
        <td class="wide" />
        <td class="note">No grade yet</td>
        <td class="wide" colSpan={2} />
      </tr>
    );
  const { name, paper, judge, headline, range, leaves, costUsd, warnings } = entry.summary;
  return (
    <tr>
      <td>
        <input type="checkbox" aria-label={`Compare ${entry.id}`} checked={isPicked} onChange={pick} />
      </td>
      <Name entry={entry} name={name} warnings={warnings} />
      <td class="wide">{paper}</td>
      <td class="wide">{judge}</td>
      <td class="result">
        <strong>{headline.value}</strong>
        <Bar range={range} />
        <span class="note">{headline.name}</span>
      </td>
      <td class="wide number">
        {formatCount(leaves.total - leaves.ungraded)} of {formatCount(leaves.total)}
      </td>
      <td class="wide number">{costUsd !== undefined && formatUsd(costUsd)}</td>
    </tr>
  );
}

function Runs({ runs }: { runs: readonly RunEntry[] }): VNode {
  const [search, setSearch] = useKept("search", "");
  const [isRanked, setRanked] = useKept("ranked", false);
  const [picked, setPicked] = useKept<string[]>("picked", []);
  const found = runs.filter((entry) => matches(entry, search));
  const [shown, more] = usePaged(isRanked ? found.sort((a, b) => scoreOf(b) - scoreOf(a)) : found, 100);
  const pick = (id: string): void =>
    setPicked(picked.includes(id) ? picked.filter((other) => other !== id) : [...picked, id].slice(-2));
  const [first, second] = picked;
  usePlace();
  return (
    <section class="card">
      <search class="toolbar">
        <input
          type="search"
          aria-label="Search"
          placeholder="Search runs, papers, judges and states"
          value={search}
          onInput={({ currentTarget }) => setSearch(currentTarget.value)}
        />
        <select
          aria-label="Order"
          value={isRanked ? "score" : "folder"}
          onChange={({ currentTarget }) => setRanked(currentTarget.value === "score")}
        >
          <option value="folder">By folder</option>
          <option value="score">By score</option>
        </select>
        <button
          type="button"
          class="primary"
          disabled={!second}
          onClick={() => first && location.assign(linkToRun(first, second))}
        >
          {second ? "Compare" : "Tick two to compare"}
        </button>
      </search>
      <Table
        class="runs"
        head={["", "Run", "Paper", "Judge", "Score", "Leaves graded", "Cost"]}
        align="lllllrr"
        classes={["", "", "wide", "wide", "", "wide", "wide"]}
      >
        {shown.map((entry) => (
          <Row key={entry.id} entry={entry} isPicked={picked.includes(entry.id)} pick={() => pick(entry.id)} />
        ))}
      </Table>
      {more}
    </section>
  );
}

export function ListPage(): VNode {
  const { data, problem } = useLive<RunListing>("/api/runs");
  const isOneRun = data?.runs[0]?.id === ".";
  useEffect(() => {
    if (isOneRun) location.replace(linkToRun(".") + location.hash);
    else if (data) document.title = data.name;
  }, [data]);
  if (!data || isOneRun) return <Loading problem={problem} />;
  const { name, runs, pages } = data;
  return (
    <>
      <Header home="/" />
      <main class="wrap stack">
        <Title text={name}>
          {runs.length > 0 ? plural(runs.length, "run") : "There are no runs yet. Each appears here as it starts."}
        </Title>
        {pages.length > 0 && (
          <Card title="Pages">
            {pages.map(({ id, title }) => (
              <p key={id}>
                <a href={`/page?${new URLSearchParams({ id })}`}>{title}</a> <span class="note">{id}</span>
              </p>
            ))}
          </Card>
        )}
        {runs.length > 0 && <Runs runs={runs} />}
      </main>
      <Problem message={problem} />
    </>
  );
}
