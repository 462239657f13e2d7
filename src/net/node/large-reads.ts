import { connect, type Socket } from 'node:net';
import { KiB } from '../../lib/bytes';

const LARGEST_READ = 512 * KiB;
/** Node's own size. */
const LEAST_ROOM = 64 * KiB;

/**
 * A socket for a `SocketReader`, which gives what has arrived in few parts: each part has a fixed cost in every layer
 * above. No memory is used twice, so a part may be kept.
 */
export function connectWithLargeReads(port: number, host: string): Socket {
  let room = Buffer.alloc(0);
  let size = LEAST_ROOM;
  /** It starts small, since a connection may bring only one small file. */
  function nextRoom(): Buffer {
    if (room.length < LEAST_ROOM) room = Buffer.allocUnsafeSlow((size = Math.min(LARGEST_READ, 2 * size)));
    return room;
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
