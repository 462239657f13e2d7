import type { Download, Proof } from '../../model/download';
import { stateOfGroup, type Group, type Tally } from '../../model/jobs/group';
import { groupBy } from '../../lib/group-by';
import { isFinished, type DownloadState } from '../../model/status';
import { stateOfDownload } from './row';

/** A row's files, by state and, once finished, by proof. */
export type Counts = Pick<Tally, 'files' | 'states' | 'proofs'>;

/** What the summary counts and the filter shows, failures first. A finished file is under its proof, saved or not. */
const CATEGORIES = {
  Failed: ['blocked'],
  Waiting: ['waiting'],
  Running: ['running', 'verifying'],
  Queued: ['queued'],
  Paused: ['paused'],
  Verified: ['verified'],
  'Complete without checksum': ['consistent'],
  Unproven: ['unproven'],
  Complete: ['complete'],
  Saved: ['saved'],
} satisfies Record<string, (DownloadState | Proof)[]>;

export type Category = keyof typeof CATEGORIES;
export const CATEGORY_NAMES = Object.keys(CATEGORIES) as Category[];

/** Every file is in exactly one of these. */
export const OUTCOMES = CATEGORY_NAMES.filter((category) => category !== 'Complete' && category !== 'Saved');

export function countIn({ states, proofs }: Counts, category: Category): number {
  const all = { ...states, ...proofs };
  return CATEGORIES[category].reduce((sum, key) => sum + (all[key] ?? 0), 0);
}

/** A reaped site or a video counts as one, since its files are not a list that the user gave. */
export function countsOf(record: Download | Group): Counts {
  if (!('tally' in record)) {
    const awaitsChoice = record.status.problem?.kind === 'video-choice';
    return one(awaitsChoice ? 'paused' : stateOfDownload(record), record.proof);
  }
  return record.kind !== 'collection' ? one(stateOfGroup(record), proofOfGroup(record)) : record.tally;
}

export function sumOf(all: readonly Counts[]): Counts {
  const sum: Counts = { files: 0, states: {}, proofs: {} };
  const add = (into: Record<string, number>, counts: Record<string, number>, times: number): void => {
    for (const key in counts) into[key] = (into[key] ?? 0) + times * (counts[key] ?? 0);
  };
  for (const [{ files, states, proofs }, { length }] of groupBy(all, (counts) => counts)) {
    sum.files += length * files;
    add(sum.states, states, length);
    add(sum.proofs, proofs, length);
  }
  return sum;
}

/** A group is as proven as its least proven file. */
export function proofOfGroup({ tally }: Group): Proof | undefined {
  return (['unproven', 'consistent', 'verified'] as const).find((proof) => tally.proofs[proof]);
}

/** Rows that count alike share one object, which lets a long list be summed quickly. */
const ONES: Partial<Record<DownloadState, Partial<Record<Proof | 'none', Counts>>>> = {};

function one(state: DownloadState, proof?: Proof): Counts {
  const shown = isFinished(state) ? proof : undefined;
  return ((ONES[state] ??= {})[shown ?? 'none'] ??= {
    files: 1,
    states: { [state]: 1 },
    proofs: shown ? { [shown]: 1 } : {},
  });
}
