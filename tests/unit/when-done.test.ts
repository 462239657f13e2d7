import { expect, test, vi } from 'vitest';
import { WhenDone } from '../../src/app/saving/when-done';
import { Changes } from '../../src/app/service/changes';
import { newDownload } from '../../src/engine/commands/new-download';
import { StoredDownload } from '../../src/engine/stored/stored-download';
import { clock } from '../../src/hosts/browser/clock';
import { emptyMemory, memoryStorage } from '../../src/storage/memory/storage';
import { KiB, seededBytes, sha256 } from '../servers/files';

const BYTES = new Uint8Array(seededBytes(200 * KiB));
const ALL = [{ start: 0, end: BYTES.length }];

/** Every byte is stored, the last check is still to come, and a save is following. */
async function unproven() {
  const storage = memoryStorage(emptyMemory());
  const changes = new Changes();
  const saves: { parts: Uint8Array[]; end?: 'closed' | 'failed' }[] = [];
  const commands = { saved: vi.fn(), damaged: vi.fn(), saveWhenDone: vi.fn() };
  const whenDone = new WhenDone({
    storage,
    commands: async () => commands,
    onChange: changes.listen,
    isRule: () => false,
    destination: {
      confirms: false,
      async write(entry) {
        const save: (typeof saves)[number] = { parts: [] };
        saves.push(save);
        try {
          for await (const part of entry.read()) save.parts.push(part);
          save.end = 'closed';
          return entry.path;
        } finally {
          save.end ??= 'failed';
        }
      },
    },
  });
  const { download } = newDownload(
    { url: 'http://h/f.bin' },
    { listed: true, groups: [], order: 0, addedAt: 0 },
  );
  const stored = new StoredDownload(
    { ...download, given: { saveWhenDone: 'asked' } },
    storage,
    clock,
    (now) => {
      changes.tell(now.key);
      whenDone.changed(now);
    },
  );
  await stored.update({ total: BYTES.length, stored: ALL }, { put: [{ start: 0, source: 0, bytes: BYTES }] });
  await vi.waitUntil(() => saves[0]?.parts.length);
  const untilEnds = (...ends: string[]) => expect.poll(() => saves.map(({ end }) => end)).toEqual(ends);
  return { stored, saves, commands, untilEnds };
}

test('the last bytes come with the proof, and an unconfirmed save frees nothing', async () => {
  const { stored, saves, commands, untilEnds } = await unproven();
  expect(Buffer.concat(saves[0]!.parts).length).toBeLessThan(BYTES.length);
  await stored.update({ event: { type: 'complete' } });
  await untilEnds('closed');
  expect(sha256(Buffer.concat(saves[0]!.parts))).toBe(sha256(BYTES));
  await vi.waitFor(() =>
    expect(commands.saved).toHaveBeenCalledWith(expect.objectContaining({ free: false })),
  );
});

test('a mismatch fails the save before it has every byte', async () => {
  const { stored, saves, commands, untilEnds } = await unproven();
  const problem = { kind: 'checksum-mismatch', algorithm: 'sha256', expected: 'a', actual: 'b' } as const;
  await stored.update({ event: { type: 'block', problem } });
  await untilEnds('failed');
  expect(Buffer.concat(saves[0]!.parts).length).toBeLessThan(BYTES.length);
  expect(commands.saved).not.toHaveBeenCalled();
});

test('a repair fails the save, and one more gives the repaired bytes', async () => {
  const { stored, saves, untilEnds } = await unproven();
  const repaired = new Uint8Array(seededBytes(BYTES.length, 2));
  for (const suspect of [ALL, ALL, []]) {
    await stored.update({ suspect }, { put: [{ start: 0, source: 0, bytes: repaired }], rewrites: true });
    await new Promise(setImmediate);
  }
  await stored.update({ event: { type: 'complete' } });
  await untilEnds('failed', 'closed');
  expect(sha256(Buffer.concat(saves[1]!.parts))).toBe(sha256(repaired));
});
