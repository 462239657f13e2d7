// Whether a saved video is still the server's. A playlist may stay as it is while its segments are replaced, so the
// version is a digest of the playlists' segments and each one's validator.
import { choiceFor } from '../../../jobs/video/driver';
import { linkTo, Playlists } from '../../../jobs/video/playlists';
import type { VideoGroup } from '../../../model/jobs/group';
import { tracksOf, type Segment } from '../../../model/jobs/playlist';
import { keyOf, unsignedOf } from '../../../model/link';
import { digestOf } from '../../../storage/disk/control-file';
import { resultIfCurrent } from './current';
import { Failed, identityWithin, type Run, type Wanted } from './run';
import type { FileResult } from './types';

const AT_ONCE = 16;

/** One of the files that a playlist comes to, by its place among them. */
export function fileOf(wanted: Wanted, index: number): Wanted {
  const file = { url: wanted.file.url };
  return { ...wanted, file, identity: identityWithin(wanted.identity, index) };
}

/** Undefined unless a validator vouches for every segment. */
export async function storedVersionOf({ storage }: Run, { id }: VideoGroup): Promise<string | undefined> {
  const tracks = tracksOf(await storage.members(id));
  const validators = new Map<string, string>();
  for (const download of await storage.downloads(urlsIn(tracks))) {
    if (!download?.version || !download.sources[0]?.vouches) return undefined;
    const { etag, lastModified } = download.version;
    validators.set(download.key, `${etag ?? lastModified} ${download.total}`);
  }
  return versionOf(tracks, validators);
}

/** The first file is marked last, so that its mark says that all were written. */
export async function markMadeFrom(
  { disk }: Run,
  wanted: Wanted,
  files: number,
  madeFrom?: string,
): Promise<void> {
  for (let index = files - 1; index >= 0; index--)
    for (const record of await disk.written.ofJob(fileOf(wanted, index).identity.id))
      if (record.origin) await disk.written.put({ ...record, origin: { ...record.origin, madeFrom } });
}

/** The results for a video that the folder has already. It fetches the playlists, and one byte of each segment. */
export async function resultsIfCurrent(
  run: Run,
  wanted: Wanted,
  madeFrom: string,
): Promise<FileResult[] | undefined> {
  const results: FileResult[] = [];
  for (;;) {
    const file = fileOf(wanted, results.length);
    const [record] = await run.disk.written.ofJob(file.identity.id);
    if (record?.origin?.madeFrom !== madeFrom) break;
    const result = await resultIfCurrent(run, file, madeFrom);
    if (!result) return undefined;
    results.push(result);
  }
  // Any other failure shows again as the video is fetched, with its retries.
  const now = await run.patiently(wanted.file.url, serversVersionOf(run, wanted)).catch((error: unknown) => {
    if (error instanceof Failed || run.signal.aborted) throw error;
  });
  return now === madeFrom ? results : undefined;
}

async function serversVersionOf({ service, signal, options }: Run, { file }: Wanted): Promise<string> {
  const engine = service.engine.forJobs;
  const link = { url: file.url, headers: file.headers, suppliedBy: file.suppliedBy };
  const playlists = new Playlists(engine, link, signal);
  const offer = await playlists.offer();
  const choice = Array.isArray(offer) ? choiceFor(offer, { height: options.quality }) : offer;
  const tracks = (await playlists.tracks(choice)).map(({ segments }) => segments);
  const validators = new Map<string, string>();
  const ask = (url: string): Promise<unknown> =>
    engine.request({ ...linkTo(url, link), range: { start: 0, end: 1 }, signal }, async (reply) => {
      const total = reply.header('content-range')?.split('/')[1] ?? reply.header('content-length');
      validators.set(url, `${reply.header('etag') ?? reply.header('last-modified')} ${total}`);
      // A body that is read to its end leaves the connection for the next request.
      if (reply.status === 206 && (await reply.read())) await reply.read();
    });
  for (const urls = urlsIn(tracks); urls.length > 0;) await Promise.all(urls.splice(-AT_ONCE).map(ask));
  return versionOf(tracks, validators);
}

function urlsIn(tracks: Segment[][]): string[] {
  return [...new Set(tracks.flat().map(({ url }) => url))];
}

function versionOf(tracks: Segment[][], validators: ReadonlyMap<string, string>): string {
  const rowOf = ({ url, range, seconds }: Segment): unknown => [
    unsignedOf(keyOf(url)),
    range,
    seconds,
    validators.get(url),
  ];
  return digestOf(JSON.stringify(tracks.map((segments) => segments.map(rowOf))));
}
