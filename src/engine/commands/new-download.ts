import { fileNameOf, safeName } from '../../formats/file-name';
import { sourceOf } from '../../formats/source';
import { isUsers } from '../../model/checksum';
import type { Changes, Download, FileSpec, Placement, Source, UserChanges } from '../../model/download';
import { keyOf } from '../../model/link';
import { QUEUED } from '../../model/status';
import type { Write } from '../ports';
import { unlearned } from '../verify/coverage';

/** The download's sources with the spec's mirrors added. */
export function withMirrors(sources: Source[], { mirrors = [], suppliedBy }: FileSpec): Source[] {
  const known = new Set(sources.map(({ url }) => url));
  const added = mirrors
    .map((mirror) => ({ ...sourceOf(mirror), suppliedBy }))
    .filter(({ url }) => !known.has(url) && known.add(url));
  return [...sources, ...added];
}

export function newDownload(file: FileSpec, place: Placement): Write {
  const name = file.name ?? file.path?.split('/').at(-1);
  const download: Download = {
    url: keyOf(file.url),
    generation: 0,
    name: name ? safeName(name) : fileNameOf(file.url),
    given: {
      name: name || undefined,
      path: file.path,
      folder: file.folder,
      copies: file.copies,
      checksum: file.checksum,
      hasPieces: Boolean(file.pieces),
    },
    ...place,
    status: QUEUED,
    elapsedMs: 0,
    sources: withMirrors([{ ...sourceOf(file.url, file.headers), suppliedBy: file.suppliedBy }], file),
    total: file.size,
    totalConfirmed: file.size !== undefined,
    stored: [],
    suspect: [],
    verifiedUpTo: 0,
    seams: [],
    doubts: [],
    underTag: [],
    underDate: [],
  };
  return { download, pieces: file.pieces };
}

/** A new generation with nothing stored. */
export function startedOver(download: Download): Changes & { chunks: { clear: true } } {
  const nothing = { stored: [], suspect: [], elapsedMs: 0 };
  return { ...unlearned(download), ...nothing, generation: download.generation + 1, chunks: { clear: true } };
}

/** What a host listed for one version cannot hold for a newer one. The user's own checksum stays. */
export function withoutListedHashes({ given: { checksum } }: Download): UserChanges {
  return { given: { checksum: isUsers(checksum) ? checksum : undefined, hasPieces: false } };
}
