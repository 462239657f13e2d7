import 'fake-indexeddb/auto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Parts } from '../../../src/storage/disk/parts';
import { Database } from '../../../src/storage/idb/database';
import { openReader } from '../../../src/storage/idb/reader';
import { createStorage } from '../../../src/storage/idb/storage';
import type { ChunkOwner } from '../../../src/storage/bytes';
import { emptyMemory, memoryStorage, type Memory } from '../../../src/storage/memory/storage';
import type { Storage, StorageReader } from '../../../src/storage/storage';
import { removeFolder, scratchFolder } from '../../servers/files';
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
  disk() {
    const root = scratchFolder('parts');
    const parts = new Parts(root, {
      pathOf: () => 'file',
      identityOf: () => undefined,
      isWanted: () => false,
    });
    onTestFinished(() => parts.close().then(() => removeFolder(root)));
    return {
      open: () => parts.storage,
      read: () => parts.storage,
      async damage(owner, start) {
        // A first chunk may still be in memory.
        await parts.memory.chunks.of(owner)[0]!.part.note(() => ({ id: '', link: '', chunks: [] }));
        const file = join(
          root,
          readdirSync(root).find((name) => name.endsWith('.part'))!,
        );
        const bytes = readFileSync(file);
        bytes[start]! ^= 1;
        writeFileSync(file, bytes);
      },
    };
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
