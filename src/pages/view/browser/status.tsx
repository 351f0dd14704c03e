import type { VNode } from "preact";
import { Header } from "../../report/browser/index.js";

const alert = (message: string, classes: string): VNode => (
  <p class={classes} role="alert">
    {message}
  </p>
);

/** Floats over a page whose last data is still worth reading. */
export const Problem = ({ message }: { message: string | null }): VNode | null =>
  message ? alert(message, "notice floating") : null;

export function Loading({ problem }: { problem: string | null }): VNode {
  return (
    <>
      <Header home="/" />
      <main class="wrap">{problem ? alert(problem, "notice") : <p class="empty">Loading…</p>}</main>
    </>
  );
}
