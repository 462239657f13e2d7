import { bytesOfLatin1 } from '../../../formats/links/percent';
import { joinBytes, type Bytes } from '../../../lib/bytes';

/** Replaces `length` bytes at `offset` by `text`, which holds one byte in each character. */
export type ByteEdit = [offset: number, length: number, text: string];

/** `edits` are in order and do not overlap. Applying `undo` to the result gives `bytes` back. */
export function applyEdits(bytes: Bytes, edits: readonly ByteEdit[]): { bytes: Bytes; undo: ByteEdit[] } {
  const parts: Bytes[] = [];
  const undo: ByteEdit[] = [];
  let done = 0;
  let growth = 0;
  for (const [offset, length, text] of edits) {
    parts.push(bytes.subarray(done, offset), bytesOfLatin1(text));
    done = offset + length;
    const removed = Array.from(bytes.subarray(offset, done), (byte) => String.fromCharCode(byte)).join('');
    undo.push([offset + growth, text.length, removed]);
    growth += text.length - length;
  }
  return { bytes: joinBytes([...parts, bytes.subarray(done)]), undo };
}
