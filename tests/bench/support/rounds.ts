const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);

export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]!;
}

type Figures = Record<string, number>;
type Contenders = Record<string, () => Promise<Figures>>;

/** Runs the contenders in turn, round after round, so that a noisy minute falls on all alike. Returns medians. */
export async function interleaved<All extends Contenders>(contenders: All) {
  const runs = new Map<string, Figures[]>();
  for (let round = 0; round < ROUNDS; round++)
    for (const [name, run] of Object.entries(contenders))
      runs.set(name, [...(runs.get(name) ?? []), await run()]);
  const medians = [...runs].map(([name, results]) => {
    const columns = Object.keys(results[0]!).map((key) => [key, results.map((one) => one[key]!)] as const);
    console.log(`  ${name}:`, columns.map(([key, all]) => `${key} ${all.map(short).join(' / ')}`).join('; '));
    return [name, Object.fromEntries(columns.map(([key, all]) => [key, median(all)]))];
  });
  return Object.fromEntries(medians) as { [Name in keyof All]: Awaited<ReturnType<All[Name]>> };
}

/** Prints a figure beside its target. A miss does not fail the run: figures differ from machine to machine. */
export function report(what: string, value: number, target: { atLeast: number } | { atMost: number }) {
  const [met, goal] =
    'atLeast' in target
      ? [value >= target.atLeast, `≥ ${target.atLeast}`]
      : [value <= target.atMost, `≤ ${target.atMost}`];
  console.log(`  ${met ? 'met   ' : 'MISSED'} ${what}: ${short(value)} (target ${goal})`);
}

function short(value: number) {
  return Number(value.toPrecision(value < 1000 ? 3 : 4));
}

/** For a ratio to the last release: no slower, but for the spread between runs. */
export const NO_SLOWER = { atLeast: 0.9 };
