import { storedBytes, type Download } from '../model/download';
import type { Tally } from '../model/group';

/** The tally with a download counted in (`1`) or out (`-1`). */
export function counted(tally: Tally, download: Download, sign: 1 | -1): Tally {
  const {
    proof,
    status: { state },
  } = download;
  return {
    files: tally.files + sign,
    stored: tally.stored + sign * storedBytes(download),
    total: tally.total + sign * (download.total ?? 0),
    unsized: (tally.unsized ?? 0) + (download.total === undefined ? sign : 0),
    states: { ...tally.states, [state]: (tally.states[state] ?? 0) + sign },
    proofs: proof ? { ...tally.proofs, [proof]: (tally.proofs[proof] ?? 0) + sign } : tally.proofs,
  };
}
