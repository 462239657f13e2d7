import { storedBytes, type Download, type Proof } from '../model/download';
import type { Tally } from '../model/jobs/group';
import type { DownloadState } from '../model/status';

interface File {
  state: DownloadState;
  proof?: Proof;
  stored: number;
  total?: number;
}

/** The tally with a download counted in (`1`) or out (`-1`). */
export function counted(tally: Tally, download: Download, sign: 1 | -1): Tally {
  const { status, proof, total } = download;
  return countedFile(tally, { state: status.state, proof, stored: storedBytes(download), total }, sign);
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
