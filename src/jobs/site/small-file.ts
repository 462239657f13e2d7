import { isDataName, isMessage, isProse, textIn } from '../../formats/files/body-kind';
import { fileNameOf } from '../../formats/files/file-name';
import {
  breaksOff,
  isArchiveName,
  isUnendedZip,
  isZipName,
  kindOf,
  LONGEST_ENDING,
  promisesFormat,
  rulesOut,
} from '../../formats/files/signature';
import { kindOfType } from '../../formats/web/page-links';
import { KiB, type Bytes } from '../../lib/bytes';
import type { FileFacts } from '../../model/jobs/reap-address';
import { hostOf } from '../../model/link';
import type { Problem } from '../../model/problem';

const OPENING = 4 * KiB;
const QUOTED = 200;

/** How a file that never passes through the queue is plainly not what its name promises, if it is not. */
export async function problemInBytes(
  url: string,
  facts: FileFacts,
  bytes: Bytes,
): Promise<Problem | undefined> {
  const { name = fileNameOf(url), type, size, etag, lastModified } = facts;
  const host = hostOf(url);
  // Pages have names such as `File:Map.pdf`.
  if (kindOfType(type) === 'html') return undefined;
  const [opening, tail] = [bytes.subarray(0, OPENING), bytes.subarray(-LONGEST_ENDING)];
  if (promisesFormat(name)) {
    const found = bytes.length ? await kindOf(opening) : 'nothing';
    if (found && rulesOut(name, found)) return { kind: 'other-kind', host, found };
  }
  const text = bytes.length <= OPENING && (promisesFormat(name) || isDataName(name)) && textIn(bytes);
  if (text && isProse(text) && text.trim().includes(' ')) {
    const isStatic = Boolean(etag ?? lastModified);
    if ((isArchiveName(name) && !isStatic) || isMessage(text, name, type, isStatic))
      return { kind: 'error-instead', host, text: text.trim().slice(0, QUOTED) };
  }
  const lacksEnd = isZipName(name)
    ? isUnendedZip(opening.subarray(0, 8), tail, bytes.length)
    : size === undefined && breaksOff(name, opening.subarray(0, 8), tail);
  return lacksEnd ? { kind: 'no-end' } : undefined;
}
