import { sizeOf, subtractRanges } from '../lib/range';
import { askOf, isOutdated } from '../model/asks';
import { isFreed, storedBytes, type Download, type Proof } from '../model/download';
import { lackOf } from '../model/evidence';
import { EMPTY_TALLY, type Group, type Tally } from '../model/jobs/group';
import { statusFor } from '../model/sharing';
import type { DownloadState } from '../model/status';
import type { Batch } from './batch';

interface File {
  state: DownloadState;
  proof?: Proof;
  stored: number;
  total?: number;
}

/** The keys of the downloads whose stored records `groupsAfter` needs. */
export function talliedKeys(batch: Batch): string[] {
  return [...talliedWrites(batch).map(({ key }) => key), ...(batch.remove ?? [])];
}

/** The ids of the groups whose stored records `groupsAfter` needs. */
export function talliedGroups(batch: Batch, replaced: readonly Download[]): string[] {
  const named = [...talliedWrites(batch), ...replaced].flatMap(({ groups }) => groups);
  return [...new Set([...(batch.groups ?? []).map(({ id }) => id), ...named])];
}

/** The groups that the batch changes, with each replaced record counted out and each new one in. */
export function groupsAfter(
  batch: Batch,
  replaced: readonly Download[],
  stored: ReadonlyMap<string, Group | undefined>,
): Group[] {
  const added = talliedWrites(batch);
  const changes = new Map(batch.groups?.map((change) => [change.id, change]));
  return [...stored].flatMap(([id, group]) => {
    if (!(group ?? changes.has(id)) || batch.removeGroups?.includes(id)) return [];
    const inGroup = ({ groups }: Download): boolean => groups.includes(id);
    let tally = group?.tally ?? EMPTY_TALLY;
    for (const download of replaced.filter(inGroup)) tally = counted(tally, download, id, -1);
    for (const download of added.filter(inGroup)) tally = counted(tally, download, id, 1);
    return { ...group, ...changes.get(id), tally } as Group;
  });
}

/** A download in no group can change a tally only by leaving one, and then its members go too. */
function talliedWrites({ writes = [], removeMembers }: Batch): Download[] {
  return writes.map(({ download }) => download).filter(({ groups }) => groups.length || removeMembers);
}

/** The tally with a download counted in (`1`) or out (`-1`). */
function counted(tally: Tally, download: Download, group: string, sign: 1 | -1): Tally {
  const { proof, total } = download;
  const { state } = statusFor(download, group);
  const ask = askOf(download, group);
  if (!ask) return countedFile(tally, { state, proof, stored: storedBytes(download), total }, sign);
  // A job that has asked for parts is complete once it has those.
  const size = sizeOf(ask.ranges);
  if (isOutdated(ask, download))
    return countedFile(tally, { state: 'blocked', stored: 0, total: size }, sign);
  const trusted = isFreed(download) ? ask.ranges : subtractRanges(download.stored, download.suspect);
  const lacking = sizeOf(subtractRanges(ask.ranges, trusted));
  const parts: Omit<File, 'stored'> = lacking
    ? { state }
    : { state: 'complete', proof: proof ?? (lackOf(download) ? 'unproven' : 'consistent') };
  return countedFile(tally, { ...parts, stored: size - lacking, total: size }, sign);
}

export function countedFile(tally: Tally, { state, proof, stored, total }: File, sign: 1 | -1): Tally {
  return {
    files: tally.files + sign,
    stored: tally.stored + sign * stored,
    total: tally.total + sign * (total ?? 0),
    unsized: (tally.unsized ?? 0) + (total === undefined ? sign : 0),
    states: { ...tally.states, [state]: (tally.states[state] ?? 0) + sign },
    proofs: proof ? { ...tally.proofs, [proof]: (tally.proofs[proof] ?? 0) + sign } : tally.proofs,
  };
}
