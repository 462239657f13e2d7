import { GiB } from '../../servers/files';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);

/** In bytes. `BENCH_SCALE=0.1` makes such a file that much smaller. */
export function scaled(gibs: number) {
  return Math.round(gibs * GiB * Number(process.env.BENCH_SCALE ?? 1));
}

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

/** No figure fails a run, since figures differ from machine to machine. */
export function report(what: string, value: number) {
  console.log(`  ${what}: ${short(value)}`);
}

function short(value: number) {
  return Number(value.toPrecision(value < 1000 ? 3 : 4));
}
