import {
  changing,
  cutAfter,
  dropped,
  honest,
  ignoring,
  misplacing,
  moving,
  NEW_DATE,
  NO_VALIDATORS,
  page,
  redirect,
  withHeaders,
  type Behaviour,
  type Described,
} from '../servers/faults-behaviour';
import { altered, diskImage, noise } from '../servers/faults-content';
import type { Random } from './random';

type Headers = Described['headers'];
type Habit = (file: Buffer, headers: Headers) => Behaviour;

const NOISE = noise(60_000);
const OTHER_NOISE = noise(60_000, 'other');

/** Ways in which a server is always odd. */
const HABITS: Record<string, Habit> = {
  honest,
  'no ranges': (file, headers) => ignoring('range', honest(file, headers)),
  'no ranges or length': (file, headers) =>
    ignoring('range', honest(file, { ...headers, 'content-length': undefined })),
  'no length': (file, headers) => honest(file, { ...headers, 'content-length': undefined }),
  'slices as 200': (file, headers) =>
    changing(honest(file, headers), (reply) =>
      withHeaders({ ...reply, status: 200 }, { 'content-range': undefined }),
    ),
  'starts early': (file, headers) =>
    moving(honest(file, headers), (start, end) => [Math.max(0, start - 300), end]),
  'whole blocks': (file, headers) =>
    moving(honest(file, headers), (start, end) => [start - (start % 1024), Math.ceil(end / 1024) * 1024]),
  'ends late': (file, headers) => moving(honest(file, headers), (start, end) => [start, end + 1]),
  capped: (file, headers) =>
    moving(honest(file, headers), (start, end) => [start, Math.min(end, start + 5000)]),
  wraps: (file, headers) =>
    moving(honest(file, headers), (start, end) =>
      start > 8192 ? [start % 8192, (start % 8192) + end - start] : [start, end],
    ),
  'two connections': (file, headers) => (asked) =>
    asked.open >= 2 ? page(503) : honest(file, headers)(asked),
};

/** Things that go wrong with single requests. */
const MISHAPS: Record<
  string,
  (serve: Behaviour, random: Random, file: Buffer, headers: Headers) => Behaviour
> = {
  cut: (serve, random) => changing(serve, (reply) => cutAfter(reply, random.int(0, 6000))),
  stall: (serve, random) =>
    changing(serve, (reply) => {
      const short = cutAfter(reply, random.int(0, 6000));
      return short === reply ? reply : { ...short, ending: 'stall' };
    }),
  down: () => dropped,
  '500': () => () => page(500),
  '502 without CORS': () => () => ({ ...page(502), bare: true }),
  '416': () => () => page(416),
  '429': (_serve, random) => () => page(429, undefined, { 'retry-after': `${random.int(1, 20)}` }),
  'login page': () => () => page(200, 'Sign in'),
  'ignored range': (serve) => ignoring('range', serve),
  'misplaced range': (_serve, _random, file, headers) =>
    changing(
      misplacing(file, (start) => start >> 1),
      (reply) => withHeaders(reply, headers),
    ),
};

export interface Scenario {
  /** For the report of a failure. */
  traits: string[];
  hidden: boolean;
  versions: Buffer[];
  server: Behaviour;
  /** Mishaps end. */
  calm(): void;
  /** The simulation's own ruling: the two versions mixed, and no header that the engine can see tells them apart. */
  mayGoUnnoticed(inOneReply: boolean): boolean;
  relayed: boolean;
  /** It can always be finished without the user. */
  finishes: boolean;
}

export function scenarioOf(random: Random): Scenario {
  const size = random.chance(0.1) ? random.int(0, 600) : random.int(600, 30_000);
  const blank = size > 2000 && random.chance(0.2);
  const first = blank ? diskImage(size) : NOISE.subarray(0, size);
  const hidden = random.chance(0.4);
  const relayed = !hidden && random.chance(0.4);
  const habit = random.chance(0.4) ? 'honest' : random.pick(Object.keys(HABITS));
  const validators = random.pick([
    'both',
    'both',
    'date',
    'tag',
    'none',
    'rotating tags',
    'clock date',
    'young date',
  ]);
  const change =
    size > 2000 && random.chance(0.3)
      ? random.pick(['everything', 'one byte', 'sectors', 'longer', 'shorter'])
      : undefined;
  // A false Content-Range over blank bytes is beyond any overlap, so those two are not mixed.
  const mishaps = Object.keys(MISHAPS).filter(
    (name) => random.chance(0.3) && !(name === 'misplaced range' && (blank || size < 600)),
  );
  // How the second version takes over, and whether its date says so.
  const manner = change === 'sectors' ? random.pick(['once', 'by turns', 'in place']) : 'once';
  const keepsDate = change === 'sectors' && manner !== 'in place' && random.chance(0.5);
  const redirects = random.chance(0.15);
  const second = {
    everything: () => OTHER_NOISE.subarray(0, size),
    'one byte': () => altered(first, [random.next() * 0.3, 0.6 + random.next() * 0.39]),
    sectors: () => altered(first, [0.05, 0.25, 0.45, 0.65, 0.85], 16),
    longer: () => Buffer.concat([altered(first, [0.1]), OTHER_NOISE.subarray(0, 3000)]),
    shorter: () => altered(first, [0.1]).subarray(0, size - 1000),
  }[change ?? '']?.();

  const changesAt = random.int(1, 12);
  let mishapChance = random.next() * 0.6;
  let requests = 0;
  let signature = 0;
  let began: number | undefined;
  const torn = second && Buffer.concat([first.subarray(0, size >> 1), second.subarray(size >> 1)]);
  const server: Behaviour = (asked) => {
    if (redirects && !asked.path.includes('sig=')) return redirect(`/signed/file.iso?sig=${signature}`);
    if (redirects && random.chance(mishapChance / 4)) signature++;
    if (redirects && !asked.path.endsWith(`=${signature}`) && requests++ % 2)
      return redirect(`/signed/file.iso?sig=${signature}`);

    const turn = second ? requests++ : 0;
    const changed = second && (manner === 'by turns' ? turn % 2 === 1 : turn >= changesAt);
    const file = changed ? second : manner === 'in place' && turn === changesAt - 1 ? torn! : first;
    const dateAt = (ms: number) => ({ etag: undefined, 'last-modified': new Date(ms).toUTCString() });
    began ??= asked.now;
    const headers: Headers = {
      ...(changed && { etag: '"second"', ...(!keepsDate && { 'last-modified': NEW_DATE }) }),
      ...(validators === 'clock date' && dateAt(asked.now)),
      ...(validators === 'young date' && dateAt(changed && !keepsDate ? began : began - 5000)),
      ...(validators === 'date' && { etag: undefined }),
      ...(validators === 'tag' && { 'last-modified': undefined }),
      ...(validators === 'none' && NO_VALIDATORS),
      ...(validators === 'rotating tags' && { etag: `"node-${random.int(0, 3)}-${changed}"` }),
    };
    const serve = HABITS[habit]!(file, headers);
    const mishap = mishaps.length && random.chance(mishapChance) ? MISHAPS[random.pick(mishaps)] : undefined;
    return (mishap?.(serve, random, file, headers) ?? serve)(asked);
  };

  const tagShows = !hidden && ['both', 'tag', 'rotating tags'].includes(validators);
  const hasDate = ['both', 'date', 'rotating tags', 'young date'].includes(validators);
  const mayGoUnnoticed = (inOneReply: boolean) => {
    // A date of the last minute vouches for nothing, so it is as good as none where two readings agree by turns.
    if (!tagShows && validators === 'young date' && manner === 'by turns') return true;
    if (tagShows || (hasDate && !keepsDate)) return false;
    // An old date vouches for both versions. Without one, a reply is taken whole, or two readings agree by turns.
    return hasDate || (manner === 'in place' && inOneReply) || manner === 'by turns';
  };
  const blindShift = blank && hidden && habit !== 'honest';
  return {
    traits: [
      `${size} bytes`,
      habit,
      validators,
      ...mishaps,
      ...Object.entries({ blank, hidden, relayed, redirects, keepsDate }).flatMap(([name, on]) =>
        on ? name : [],
      ),
      `change: ${change} ${manner}`,
    ],
    hidden,
    versions: second ? [first, second] : [first],
    server,
    calm: () => void (mishapChance = 0),
    mayGoUnnoticed,
    relayed,
    finishes: !change && habit !== 'wraps' && !blindShift && !mishaps.includes('misplaced range'),
  };
}
