import 'fake-indexeddb/auto';
import { Database } from '../../../src/storage/idb/database';
import { openReader } from '../../../src/storage/idb/reader';
import { createStorage } from '../../../src/storage/idb/storage';
import type { ChunkOwner } from '../../../src/storage/bytes';
import { emptyMemory, memoryStorage, type Memory } from '../../../src/storage/memory/storage';
import type { Storage, StorageReader } from '../../../src/storage/storage';
import { Disk, storeOn } from '../../simulation/memory-store';

/** An empty place to store in. */
export interface Place {
  /** Opens it as the writer; again, as after a restart. */
  open(): Storage;
  /** Opens it as a front end does. */
  read(): StorageReader;
  /** Spoils a chunk behind the storage's back. */
  damage(owner: ChunkOwner, start: number): Promise<void>;
}

export const IMPLEMENTATIONS: Record<string, () => Place> = {
  IndexedDB() {
    globalThis.indexedDB = new IDBFactory();
    const connect = () => new Database(() => {});
    return {
      open: () => createStorage(connect()),
      read: () => openReader(() => {}),
      damage: ({ key, generation }, start) =>
        connect().use(async (db) => {
          const chunk = (await db.get('chunks', [key, generation, start]))!;
          const bytes = 'bytes' in chunk ? chunk.bytes : new Uint8Array(await chunk.blob.arrayBuffer());
          bytes[0]! ^= 1;
          await db.put('chunks', 'bytes' in chunk ? chunk : { ...chunk, blob: new Blob([bytes]) }, [
            key,
            generation,
            start,
          ]);
        }),
    };
  },
  memory() {
    const memory = emptyMemory();
    return placeIn(memory, () => memoryStorage(memory));
  },
  simulation() {
    const disk = new Disk();
    return placeIn(disk.memory, () => storeOn(disk, () => undefined));
  },
};

function placeIn(memory: Memory, open: () => Storage): Place {
  return {
    open,
    read: open,
    async damage(owner, start) {
      memory.chunks.of(owner).find((chunk) => chunk.start === start)!.damaged = true;
    },
  };
}
