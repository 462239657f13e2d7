import { sameBytes } from '../../lib/bytes';
import { isFreed } from '../../model/download';
import type { Range } from '../../lib/range';
import type { Body } from '../http/body';
import type { Head } from '../http/head';
import type { Tuning } from '../ports';
import { neededOf } from '../stored/coverage';
import type { StoredDownload } from '../stored/stored-download';

/** Every announced byte is stored, and this reply has the same bytes with more after them, as during an upload. */
export async function hasGrown(
  stored: StoredDownload,
  asked: Range | undefined,
  head: Head,
  body: Body,
  { chunk }: Tuning,
): Promise<boolean> {
  const { download } = stored;
  const { total } = download;
  if (!total || neededOf(download).length || isFreed(download) || head.encoded) return false;
  const start = head.range?.start ?? (head.status === 206 ? (asked?.start ?? 0) : 0);
  if (start >= total || (head.total ?? start + (head.length ?? 0)) <= total) return false;
  const end = Math.min(total, start + chunk);
  const bytes = await body.peek(end - start);
  return sameBytes(bytes.subarray(0, end - start), await stored.read({ start, end }));
}
