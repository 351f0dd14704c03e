// Whatever goes wrong, and whatever the server says that it used, what it really served never passes the budget.
import fc from "fast-check";
import { expect, test } from "vitest";
import { FaultError } from "../../src/common/errors.js";
import { type Message, Pool } from "../../src/models/index.js";
import { sendJson, serve, view } from "../support/provider.js";
import { eventsOf, type Spoken } from "../support/provider-wire.js";
import { message, open, request, scripted, useKeys } from "./fixtures.js";

useKeys();

const PRICES = { input: 3, cached_input: 0.3, cache_write: 3.75, output: 15 };
const SEED = Number(process.env.TEST_SEED ?? 1);
const RUNS = 25 * Number(process.env.TEST_RUNS ?? 1);

type Used = NonNullable<Spoken["usage"]>;

/** What the server says of what it used. */
const REPORTS: Record<string, (used: Used) => Spoken["usage"]> = {
  honest: (used) => used,
  absent: () => null,
  zeros: () => ({ input: 0, output: 0 }),
  "a placeholder for the prompt": ({ output }) => ({ input: 5, output }),
  "a tenth of the prompt": ({ input, output }) => ({ input: Math.floor(input / 10), output }),
  "no output": (used) => ({ ...used, output: 0 }),
  "more cached than sent": (used) => ({ ...used, cached: 2 * used.input, written: 0 }),
  negative: ({ output }) => ({ input: -1, output: -output }),
};
const BILLED_FAULTS = ["ends early", "resets", "errs midway", "drops unanswered", "times out at a gateway"];
const FREE_FAULTS = { overloaded: 503, "rate limited": 429 };

const step = fc.record({
  event: fc.constantFrom(
    ...["replies", "replies", "replies", "is cut off", "refuses", "thinks only in the total"],
    ...BILLED_FAULTS,
    ...Object.keys(FREE_FAULTS),
  ),
  report: fc.constantFrom(...Object.keys(REPORTS)),
  hit: fc.boolean(),
  shareOfCap: fc.constantFrom(0.05, 0.5, 1),
});
const texts = [
  { unit: "the rate is halved ", bytesPerToken: 4 },
  { unit: "0.9132,0.0417,12\n", bytesPerToken: 1 },
];
const scenario = fc.record({
  spec: fc.constantFrom("compatible/m", "openai/m", "anthropic/m"),
  text: fc.constantFrom(...texts),
  budgetUsd: fc.integer({ min: 5, max: 150 }).map((cents) => cents / 100),
  concurrency: fc.integer({ min: 1, max: 8 }),
  // A server that only ever limits the rate would be waited for.
  steps: fc
    .array(step, { minLength: 1, maxLength: 12 })
    .filter((steps) => steps.some(({ event }) => event !== "rate limited")),
});

async function startBilling({ text, steps }: typeof scenario extends fc.Arbitrary<infer Value> ? Value : never) {
  const bill = { requests: 0, usd: 0 };
  const server = await serve((path, bytes, headers, response) => {
    const { event, report, hit, shareOfCap } = steps[bill.requests++ % steps.length];
    const { protocol, body, messages } = view(path, JSON.parse(bytes.toString()), headers, 0);
    if (event in FREE_FAULTS) return sendJson(response, FREE_FAULTS[event], { error: { message: event } });
    const shared = Math.ceil(messages[1].text.length / text.bytesPerToken);
    const cap = body.max_tokens ?? body.max_output_tokens;
    const output = event === "is cut off" ? cap : Math.ceil(cap * shareOfCap);
    const used = { input: shared + 10, cached: hit ? shared : 0, written: hit ? 0 : shared, output };
    bill.usd +=
      (10 * PRICES.input + shared * PRICES[hit ? "cached_input" : "cache_write"] + output * PRICES.output) / 1e6;
    if (event === "drops unanswered") return response.destroy();
    if (event === "times out at a gateway") return sendJson(response, 504, { message: "Gateway Timeout" });

    // Anthropic's counts are not a total with parts, so no part can be too large.
    const usage = REPORTS[protocol === "anthropic" && report === "more cached than sent" ? "honest" : report](used);
    const stop = { "is cut off": "truncated", refuses: "refused" }[event] ?? "complete";
    const events = eventsOf(protocol, {
      text: "A reply of a few dozen characters, after unseen thinking.",
      stop,
      usage,
    });
    if (event === "thinks only in the total" && protocol === "chat" && usage)
      Object.assign(events.at(-1).usage, { completion_tokens: 15, total_tokens: usage.input + output });
    const sent = BILLED_FAULTS.includes(event) ? events.slice(0, 3) : events;
    if (event === "errs midway") sent.push({ type: "error", error: { type: "api_error", message: "Lost" } });
    const frames = sent.map((data) => `event: ${data.type ?? "message"}\ndata: ${JSON.stringify(data)}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(frames.join(""), () => (event === "resets" ? response.destroy() : response.end()));
  });
  return { ...server, bill };
}

test("what the server served is within the budget, and within the most that is reported", async () => {
  const shares: number[] = [];
  const property = fc.asyncProperty(scenario, async (given) => {
    const { spec, text, budgetUsd, concurrency } = given;
    const { url, bill, close } = await startBilling(given);
    const pool = new Pool({ budgetUsd, concurrency });
    const { model } = await open({ spec, baseUrl: url, prices: { m: PRICES } }, { pool });
    const shared: Message = message("user", text.unit.repeat(1200), true);
    const asks = Array.from({ length: 30 }, (_, index) => model.ask(request(`Q${index}`, shared)));
    for (const ending of await Promise.allSettled(asks))
      if (ending.status === "rejected") expect(ending.reason).toBeInstanceOf(FaultError);
    close();
    const { cost_usd, max_cost_usd = cost_usd } = model.usage();
    expect(bill.usd).toBeLessThanOrEqual(budgetUsd);
    expect(bill.usd).toBeLessThanOrEqual(max_cost_usd + 1e-9);
    shares.push(bill.usd / budgetUsd);
  });
  await fc.assert(property, { seed: SEED, numRuns: RUNS });
  // Sending nothing would keep any budget.
  expect(shares.filter((share) => share > 0.5).length).toBeGreaterThan(RUNS / 8);
}, 600_000);

test("a table of numbers, at a token a byte, is not sent on a budget that prose of its size would fit", async () => {
  const asked = async (unit: string) => {
    const { model } = await scripted(() => "ok", { prices: { m: PRICES } }, { pool: new Pool({ budgetUsd: 0.3 }) });
    return (await model.ask(request("Q", message("user", unit.repeat(10_000), true)))).kind;
  };
  expect([await asked("the rates "), await asked("0.91,0.04\n")]).toEqual(["reply", "over_budget"]);
});
