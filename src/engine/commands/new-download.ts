import { fileNameOf, safeName } from '../../formats/files/file-name';
import { expectedPath } from '../../formats/files/file-place';
import { sourceOf } from '../../formats/links/source';
import { isUsers } from '../../model/checksum';
import {
  givenPathOf,
  pathOf,
  type Changes,
  type Download,
  type FileSpec,
  type Placement,
  type Source,
  type UserChanges,
} from '../../model/download';
import { keyOf } from '../../model/link';
import { QUEUED } from '../../model/status';
import type { Write } from '../../storage/batch';
import { unlearned } from '../stored/coverage';

/** The download's sources with the spec's mirrors added. */
export function withMirrors(sources: Source[], { mirrors = [], suppliedBy }: FileSpec): Source[] {
  const known = new Set(sources.map(({ url }) => url));
  const added = mirrors
    .map((mirror) => ({ ...sourceOf(mirror), suppliedBy }))
    .filter(({ url }) => !known.has(url) && known.add(url));
  return [...sources, ...added];
}

export function newDownload(file: FileSpec, place: Placement, key = keyOf(file.url)): Write {
  const { suppliedBy, clickedOn } = file;
  const name = file.name ?? file.path?.split('/').at(-1);
  const download: Download = {
    key,
    generation: 0,
    name: name ? safeName(name) : fileNameOf(file.url),
    given: {
      name: name || undefined,
      path: file.path,
      folder: file.folder,
      copies: file.copies,
      page: file.page,
      ...(file.wish && { wish: file.wish }),
      checksum: file.checksum,
      hasPieces: Boolean(file.pieces),
    },
    ...place,
    status: QUEUED,
    elapsedMs: 0,
    sources: withMirrors([{ ...sourceOf(file.url, file.headers), suppliedBy, clickedOn }], file),
    ...(file.formerSize && { formerSize: file.formerSize }),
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

/** The place that a link is given when it is added again. A download that was named before goes to both paths. */
export function placedAgain(download: Download, file: FileSpec): UserChanges {
  const { given, status } = download;
  const { name, path, folder, copies = [] } = file;
  if (status.state === 'saved' || !(name ?? folder)) return {};
  if (!(given.name ?? given.path))
    return {
      name: name ? safeName(name) : download.name,
      given: { name, path, folder: folder ?? given.folder, copies: file.copies },
    };
  const paths = new Set([...(given.copies ?? []), ...(name ? [expectedPath(file)] : []), ...copies]);
  paths.delete(pathOf(download));
  paths.delete(givenPathOf(download));
  return paths.size > 0 ? { given: { copies: [...paths] } } : {};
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
