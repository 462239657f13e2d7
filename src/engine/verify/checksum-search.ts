import { checksumFor } from '../../formats/checksums/checksum-file';
import { percentDecoded } from '../../formats/links/percent';
import { MiB } from '../../lib/bytes';
import type { Checksum } from '../../model/checksum';
import { hasHashes, type Download, type Source } from '../../model/download';
import { keyOf } from '../../model/link';
import { ProblemError, problemOf } from '../../model/problem';
import type { Context } from '../context';
import { readUpTo } from '../http/body';
import { POLICIES } from '../http/policies';
import type { Reply } from '../ports';
import type { StoredDownload } from '../stored/stored-download';

const LEAST_FILE = 100 * MiB;
const LARGEST_LIST = 4 * MiB;

export function wantsChecksumSearch(context: Context, download: Download): boolean {
  const { key, total = 0, checksumSought, version } = download;
  const plainLink = /^(https?|ftp):[^?]*[^/?]$/.test(keyOf(key));
  return (
    context.settings().findChecksums &&
    plainLink &&
    total > LEAST_FILE &&
    Boolean(version) &&
    !hasHashes(download) &&
    !checksumSought
  );
}

/** Looks in the link's own folder for a published checksum. */
export async function searchChecksum(
  context: Context,
  stored: StoredDownload,
  signal: AbortSignal,
): Promise<void> {
  const { sources } = stored.download;
  const url = keyOf(stored.download.key);
  const encodedName = url.slice(url.lastIndexOf('/') + 1);
  const name = percentDecoded(encodedName);
  let checksum: Checksum | undefined;
  for (const candidate of [`./${encodedName}.sha256`, 'SHA256SUMS', 'CHECKSUM']) {
    const text = await readText(context, { ...sources[0], url: new URL(candidate, url).href }, signal);
    checksum = text === undefined ? undefined : checksumFor(text, name);
    if (!checksum) continue;
    stored.log(`Found its checksum in ${candidate}`);
    break;
  }
  if (!signal.aborted) await stored.update({ checksumSought: true, publishedChecksum: checksum });
}

/** Undefined where there is no such file to read. One that the user `linked` may ask for a login, or be a share link. */
export async function readText(
  context: Context,
  { url, headers, suppliedBy, clickedOn }: Source,
  signal: AbortSignal,
  linked = false,
): Promise<string | undefined> {
  const read = async (reply: Reply): Promise<string | undefined> => {
    if (reply.status !== 200 || Number(reply.header('content-length')) > LARGEST_LIST) return undefined;
    return new TextDecoder().decode((await readUpTo(reply, LARGEST_LIST)).bytes);
  };
  return context.http
    .request(
      { url, headers, suppliedBy, clickedOn, signal, followsPages: linked },
      POLICIES.checksumFile,
      read,
    )
    .catch((error: unknown) => {
      if (linked && 'origin' in problemOf(error)) throw error;
      if (error instanceof ProblemError || signal.aborted) return undefined;
      throw error;
    });
}
