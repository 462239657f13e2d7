import { checksumFor } from '../../formats/checksum-file';
import { percentDecoded } from '../../formats/percent';
import { MiB } from '../../model/bytes';
import type { Checksum } from '../../model/checksum';
import type { Download } from '../../model/download';
import { ProblemError } from '../../model/problem';
import { Body } from '../http/body';
import type { Context } from '../context';
import type { StoredDownload } from './stored-download';

const LEAST_FILE = 100 * MiB;
const LARGEST_LIST = 4 * MiB;
const PATIENCE_MS = 10_000;

export function wantsChecksumSearch(context: Context, download: Download): boolean {
  const { url, total = 0, checksum, checksumSought, hasPieces, version } = download;
  const plainLink = /^(https?|ftp):[^?]*[^/?]$/.test(url);
  return (
    context.settings().findChecksums &&
    plainLink &&
    total > LEAST_FILE &&
    Boolean(version) &&
    !checksum &&
    !hasPieces &&
    !checksumSought
  );
}

/** Looks in the link's own folder for a published checksum. */
export async function searchChecksum(
  context: Context,
  stored: StoredDownload,
  signal: AbortSignal,
): Promise<void> {
  const { url, sources } = stored.download;
  const segment = url.slice(url.lastIndexOf('/') + 1);
  const name = percentDecoded(segment);
  let checksum: Checksum | undefined;
  for (const candidate of [`./${segment}.sha256`, 'SHA256SUMS', 'CHECKSUM']) {
    const text = await readText(context, new URL(candidate, url).href, sources[0]?.headers, signal);
    checksum = text === undefined ? undefined : checksumFor(text, name);
    if (!checksum) continue;
    stored.log(`Found its checksum in ${candidate}`);
    break;
  }
  if (!signal.aborted)
    await stored.update((download) => ({ checksumSought: true, checksum: download.checksum ?? checksum }));
}

/** Undefined where there is no such file to read. */
export async function readText(
  context: Context,
  url: string,
  headers: Record<string, string> | undefined,
  signal: AbortSignal,
): Promise<string | undefined> {
  async function read(connection: AbortSignal): Promise<string | undefined> {
    const reply = await context.network.request({ url, headers, signal: connection });
    if (reply.status !== 200 || Number(reply.header('content-length')) > LARGEST_LIST) return undefined;
    const body = new Body(reply, '');
    const bytes = await body.peek(LARGEST_LIST);
    return body.cut ? undefined : new TextDecoder().decode(bytes);
  }
  return context.hosts
    .withConnection(url, signal, read, { patienceMs: PATIENCE_MS })
    .catch((error: unknown) => {
      if (error instanceof ProblemError || (error as Error).name === 'AbortError') return undefined;
      throw error;
    });
}
