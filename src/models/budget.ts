import { Queue, type Ticket } from "./waiting.js";

/** The worst case of a request in dollars: with its full output cap, and with the lowest cap worth sending. */
export interface Need {
  most: number;
  least: number;
}

/** Money spent plus money reserved never passes the limit. */
export class Budget {
  private readonly queue = new Queue<Need, number | null>();
  private spent = 0;
  private reserved = 0;
  private holders = 0;

  constructor(readonly limit: number) {}

  /** The amount reserved, which must be released. Null only when it would not fit even with nothing else in flight. */
  reserve(ticket: Ticket, need: Need): Promise<number | null> {
    const granted = this.queue.join(ticket, need, () => this.serve());
    this.serve();
    return granted;
  }

  available(): number {
    return this.limit - this.spent - this.reserved;
  }

  /** Reserves without waiting or checking. */
  hold(dollars: number): void {
    this.reserved += dollars;
    this.holders++;
  }

  spend(dollars: number): void {
    this.spent += dollars;
  }

  release(dollars: number): void {
    this.holders--;
    this.reserved = this.holders === 0 ? 0 : this.reserved - dollars;
    this.serve();
  }

  private serve(): void {
    for (let first = this.queue.first(); first; first = this.queue.first()) {
      const amount = Math.min(first.need.most, this.available());
      // Requests in flight will hand back most of what they reserved.
      if (amount < first.need.most && this.holders > 0) return;
      const fits = amount >= first.need.least;
      if (fits) this.hold(amount);
      this.queue.serveFirst(fits ? amount : null);
    }
  }
}
