import { joinBytes, type Bytes } from '../../lib/bytes';

/**
 * A key frame with the parameter sets of `description` (avcC or hvcC) before it. A decoder then follows a change of
 * size or encoder, which an MP4 with one description would hide from it.
 */
export function withParameterSets(frame: Uint8Array, codec: string, description: Bytes): Uint8Array {
  const isAvc = codec.startsWith('avc');
  if (!isAvc && !/^h(vc|ev)/.test(codec)) return frame;
  const view = new DataView(description.buffer, description.byteOffset, description.length);
  const lengthBytes = (view.getUint8(isAvc ? 4 : 21) & 3) + 1;
  const parts: Bytes[] = [];
  let at = isAvc ? 5 : 23;
  for (let list = 0; list < (isAvc ? 2 : view.getUint8(22)); list++) {
    const count = isAvc ? view.getUint8(at) & (list ? 0xff : 0x1f) : view.getUint16(at + 1);
    at += isAvc ? 1 : 3;
    for (let index = 0; index < count; index++) {
      const length = view.getUint16(at);
      parts.push(Uint8Array.of(0, 0, length >> 8, length).subarray(4 - lengthBytes));
      parts.push(description.subarray(at + 2, (at += 2 + length)));
    }
  }
  return joinBytes([...parts, frame as Bytes]);
}
