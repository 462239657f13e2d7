import type { Doubt, Download, Given, Politeness, Source } from '../../../model/download';
import { LEAST_AGE_MS, lackOf } from '../../../model/evidence';
import type { Problem } from '../../../model/problem';
import { QUEUED, type DownloadState, type Status } from '../../../model/status';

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
export function fromVersion1(record: Download): Download & { work?: 1 } {
  const old = record as Omit<Download, 'sources'> & Moved;
  const { state, problem, retryAt, lent, freed, keptForHash, nameFixed, firm, manners, ...rest } = old;
  const { path, checksum, hasPieces, speedLimit, forced, lenient, unknownLengthLimit, ...kept } = rest;
  const isPublished = checksum?.from === 'header';
  const { version, stored } = kept;
  const dateIsOld = version && version.seenAt - Date.parse(version.lastModified ?? '') >= LEAST_AGE_MS;
  const doubts = kept.doubts as readonly string[];
  // Without these doubts, every reply agreed with the first.
  const agreed = !['no-validator', 'several-tags', 'clock-date', 'from-file'].some((doubt) =>
    doubts.includes(doubt),
  );
  const download: Download = {
    ...kept,
    status: statusOf({ state, problem, retryAt, lent, freed, keptForHash }),
    given: {
      name: nameFixed ? kept.name : undefined,
      checksum: isPublished ? undefined : checksum,
      ...{ path, hasPieces, speedLimit, forced, lenient, unknownLengthLimit },
    },
    publishedChecksum: isPublished ? checksum : undefined,
    verifiedUpTo: firm,
    version: version && { ...version, dateIsOld },
    underTag: agreed && version?.etag ? stored : [],
    underDate: agreed && dateIsOld ? stored : [],
    doubts: doubts.flatMap((doubt) =>
      doubt === 'no-validator' ? [] : doubt === 'clock-date' ? 'moving-date' : (doubt as Doubt),
    ),
    politeness: manners,
    sources: kept.sources.map(({ pinned, neverPin, ...source }) => ({
      ...source,
      resolvedUrl: pinned,
      resolvesAnew: neverPin,
      vouches: source.ranges && agreed && Boolean(version?.etag ?? dateIsOld),
    })),
  };
  // What version 1 called complete without evidence gets its second reading. A group's tally could not follow.
  const lacksEvidence =
    state === 'complete' && kept.proof !== 'verified' && !['from-file', undefined].includes(lackOf(download));
  return lacksEvidence && !kept.groups.length
    ? { ...download, status: QUEUED, proof: undefined, work: 1 }
    : download;
}

function statusOf({ state, problem, retryAt, lent, freed, keptForHash }: Partial<Moved>): Status {
  if (state === 'saved') return { state, bytes: keptForHash ? 'kept-for-hash' : freed ? 'freed' : 'kept' };
  if (state === 'running') return { state, by: lent ? 'browser' : 'engine' };
  if (state === 'waiting' || state === 'blocked')
    return problem ? { state, problem, retryAt, waitMs: retryAt && retryAt - Date.now() } : QUEUED;
  return { state: state ?? 'queued' };
}
