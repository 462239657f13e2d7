import type { Hasher, Reply } from '../engine/ports';
import type { Bytes } from '../model/bytes';

export interface Opening {
  parts: Bytes[];
  size: number;
  /** The body ended within the limit. */
  whole: boolean;
}

/** Reads until the body ends or has passed `limit`. */
export async function readUpTo(reply: Reply, limit: number): Promise<Opening> {
  const parts: Bytes[] = [];
  for (let size = 0; ;) {
    const part = size > limit ? undefined : await reply.read();
    if (!part) return { parts, size, whole: size <= limit };
    parts.push(part);
    size += part.length;
  }
}

/** Reads on without keeping anything, until the body ends or has passed `limit`. Returns its size by then. */
export async function skim(reply: Reply, opening: Opening, limit: number, hasher?: Hasher): Promise<number> {
  let { size } = opening;
  for (const part of opening.parts) hasher?.update(part);
  for (let part; size <= limit && (part = await reply.read()); size += part.length) hasher?.update(part);
  return size;
}

/** The reply once more, after its connection has gone to the next request. */
export function replayed(reply: Reply, bytes: Bytes): Reply {
  const parts = bytes.length > 0 ? [bytes] : [];
  return { ...reply, read: async () => parts.pop() };
}
