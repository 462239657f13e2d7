import type { Bytes } from '../model/bytes';

/** The browser commits a file only on `close()`, so one that fails on the way is left as it was. */
export async function writeFile(handle: FileSystemFileHandle, content: AsyncIterable<Bytes>): Promise<void> {
  const writable = await handle.createWritable();
  try {
    for await (const bytes of content) await writable.write(bytes);
  } catch (error) {
    await writable.abort().catch(() => undefined);
    throw error;
  }
  await writable.close();
}
