import { connect, type Socket } from 'node:net';
import { KiB, MiB, type Bytes } from '../../lib/bytes';

const LARGEST_READ = MiB;
/** Node's own size. */
const LEAST_ROOM = 64 * KiB;
const MOST_SPARE = 8;

/** For each of the largest buffers, how many bytes have yet to come back, counting the room that may still be filled. */
const owed = new WeakMap<ArrayBufferLike, number>();
const spare: ArrayBufferLike[] = [];

/** Nothing may look at these bytes again. Memory that is not given back is left to the collector, which is slower. */
export function recycle({ buffer, length }: Bytes | Buffer): void {
  const before = owed.get(buffer);
  if (before === undefined) return;
  owed.set(buffer, before - length);
  if (before === length && length > 0 && spare.length < MOST_SPARE) spare.push(buffer);
}

function roomOf(size: number): Buffer {
  if (size < LARGEST_READ) return Buffer.allocUnsafeSlow(size);
  const buffer = spare.pop() ?? Buffer.allocUnsafeSlow(size).buffer;
  owed.set(buffer, size);
  return Buffer.from(buffer);
}

/**
 * A socket for a `SocketReader`, which gives what has arrived in few parts: each part has a fixed cost in every layer
 * above. A part may be kept, unless it is given to `recycle`.
 */
export function connectWithLargeReads(port: number, host: string): Socket {
  let room: Buffer = Buffer.alloc(0);
  let size = LEAST_ROOM;
  /** It starts small, since a connection may bring only one small file. */
  function nextRoom(): Buffer {
    if (room.length >= LEAST_ROOM) return room;
    recycle(room);
    return (room = roomOf((size = Math.min(LARGEST_READ, 2 * size))));
  }
  const socket = connect({
    port,
    host,
    onread: {
      buffer: nextRoom,
      callback(count) {
        const bytes = room.subarray(0, count);
        room = room.subarray(count);
        socket.emit('data', bytes);
        return true;
      },
    },
  });
  return socket;
}
