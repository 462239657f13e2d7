import type { Download, Given, Politeness, Source } from '../model/download';
import type { Problem } from '../model/problem';
import { QUEUED, type DownloadState, type Status } from '../model/status';

type SourceV1 = Source & { pinned?: string; neverPin?: boolean };

/** The fields of a version 1 download that have since moved. */
interface Moved extends Omit<Given, 'name'> {
  state: DownloadState;
  problem?: Problem;
  retryAt?: number;
  lent?: boolean;
  freed?: boolean;
  keptForHash?: boolean;
  nameFixed?: boolean;
  firm: number;
  manners?: Politeness;
  sources: SourceV1[];
}

/** A download as storage version 1 held it, in today's shape. */
export function fromVersion1(record: Download): Download {
  const old = record as Omit<Download, 'sources'> & Moved;
  const { state, problem, retryAt, lent, freed, keptForHash, nameFixed, firm, manners, ...rest } = old;
  const { path, checksum, hasPieces, speedLimit, forced, lenient, unknownLengthLimit, ...kept } = rest;
  const isPublished = checksum?.from === 'header';
  return {
    ...kept,
    status: statusOf({ state, problem, retryAt, lent, freed, keptForHash }),
    given: {
      name: nameFixed ? kept.name : undefined,
      checksum: isPublished ? undefined : checksum,
      ...{ path, hasPieces, speedLimit, forced, lenient, unknownLengthLimit },
    },
    publishedChecksum: isPublished ? checksum : undefined,
    verifiedUpTo: firm,
    politeness: manners,
    sources: kept.sources.map(({ pinned, neverPin, ...source }) => ({
      ...source,
      resolvedUrl: pinned,
      resolvesAnew: neverPin,
    })),
  };
}

function statusOf({ state, problem, retryAt, lent, freed, keptForHash }: Partial<Moved>): Status {
  if (state === 'saved') return { state, bytes: keptForHash ? 'kept-for-hash' : freed ? 'freed' : 'kept' };
  if (state === 'running') return { state, by: lent ? 'browser' : 'engine' };
  if (state === 'waiting' || state === 'blocked')
    return problem ? { state, problem, retryAt, waitMs: retryAt && retryAt - Date.now() } : QUEUED;
  return { state: state ?? 'queued' };
}
