import type { VNode } from "preact";
import { Card, Header, type StateNote, StateNotes, StateTags, Title } from "../../report/browser/index.js";
import type { UngradedRun } from "../data.js";
import { LongText } from "./long-text.js";

interface LogProps {
  run: string;
  /** Null while there is no log. */
  log: string | null;
  notes: readonly StateNote[];
}

/** The state of a command that has not finished, and the log of its script as it grows. */
export function UnfinishedWork({ run, log, notes }: LogProps): VNode {
  const isLive = notes.some(({ tone }) => tone === "live");
  const note = "Output past the first 8 MB is added when the script ends.";
  return (
    <>
      <StateNotes notes={notes.filter(({ kind }) => kind === "work")} />
      {log !== null && (
        <Card title="The output of reproduce.sh" note={isLive && note}>
          <LongText url={`/api/live-log?${new URLSearchParams({ run, log })}`} name="Log" at="end" isGrowing={isLive} />
        </Card>
      )}
    </>
  );
}

export function UngradedPage({ ungraded, ...log }: Omit<LogProps, "notes"> & { ungraded: UngradedRun }): VNode {
  const { name, paper, notes } = ungraded;
  return (
    <>
      <Header home="/">
        <StateTags notes={notes} />
        {log.run !== "." && <a href="/">All runs</a>}
      </Header>
      <main class="wrap stack view-reproduction">
        <Title text={name}>{paper.title}</Title>
        <UnfinishedWork {...log} notes={notes} />
        <p class="note">This run has no grade yet. It appears here once its judging is under way.</p>
      </main>
    </>
  );
}
