import { fileNameOf, safeName } from '../../formats/file-name';
import type { Download, FileSpec, Source } from '../../model/download';
import { keyOf } from '../../model/link';
import { sourceOf } from '../../formats/source';
import type { Write } from '../ports';

/** The download's sources with the spec's mirrors added. */
export function withMirrors(sources: Source[], { mirrors = [] }: FileSpec): Source[] {
  const known = new Set(sources.map(({ url }) => url));
  const added = mirrors
    .map((mirror) => sourceOf(mirror))
    .filter(({ url }) => !known.has(url) && known.add(url));
  return [...sources, ...added];
}

export function newDownload(
  file: FileSpec,
  place: Pick<Download, 'listed' | 'groups' | 'order' | 'rank' | 'addedAt'>,
): Write {
  const given = file.name ?? file.path?.split('/').at(-1);
  const download: Download = {
    url: keyOf(file.url),
    generation: 0,
    name: given ? safeName(given) : fileNameOf(file.url),
    nameFixed: Boolean(given),
    path: file.path,
    ...place,
    state: 'queued',
    elapsedMs: 0,
    sources: withMirrors([sourceOf(file.url, file.headers)], file),
    total: file.size,
    totalConfirmed: file.size !== undefined,
    stored: [],
    suspect: [],
    firm: 0,
    seams: [],
    doubts: [],
    checksum: file.checksum,
    hasPieces: Boolean(file.pieces),
  };
  return { download, pieces: file.pieces };
}

/** Forgets what the server said of the file and what was proven of it, and queues it. */
export function unlearned({ sources, checksum }: Download): Partial<Download> {
  const published = checksum?.from === 'header' || checksum?.from === 'checksum-file';
  return {
    state: 'queued',
    problem: undefined,
    retryAt: undefined,
    lent: false,
    sources: sources.map(({ url, headers, replaced, replacement }) => ({
      url,
      headers,
      replaced,
      replacement,
    })),
    version: undefined,
    total: undefined,
    totalFrom: undefined,
    totalConfirmed: false,
    firm: 0,
    seams: [],
    joined: false,
    doubts: [],
    // What the host published was for the old version, and is looked up again.
    checksum: published ? undefined : checksum,
    checksumSought: false,
    triedAlone: [],
    hashing: undefined,
    sha256: undefined,
    proof: undefined,
  };
}

/** A new generation with nothing stored. */
export function startedOver(download: Download): Partial<Download> & { chunks: { clear: true } } {
  const nothing = { stored: [], suspect: [], elapsedMs: 0, freed: false, keptForHash: false };
  return { ...unlearned(download), ...nothing, generation: download.generation + 1, chunks: { clear: true } };
}
