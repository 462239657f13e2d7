// `SEED=7 npm run test:long -- terminal-soak` picks another order of kills.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, GiB, MiB, seededBytes, sha256 } from '../browser/support';
import { test } from '../browser/support/terminal';
import { honest } from '../servers/faults-behaviour';
import { startFaultServer } from '../servers/faults-server';

const KILLS = 100;
const VICTIMS = ['connection', 'SIGINT', 'SIGKILL', 'SIGKILL'] as const;
const CONNECTIONS = 6;
const RATE = 3 * MiB;

test('keepbytes get brings 1 GiB through 100 random kills', async ({ terminal, own }) => {
  const file = seededBytes(GiB);
  const dice = seededBytes(2 * KILLS, process.env.SEED ?? 'soak');
  const server = await own(
    startFaultServer(honest(file), { cors: 'none', bytesPerSecond: RATE / CONNECTIONS }),
  );
  const start = () => terminal.start(['get', '--json', '-x', `${CONNECTIONS}`, `${server.origin}/soak.bin`]);
  const kills = { connection: 0, SIGINT: 0, SIGKILL: 0 };
  let running = start();
  for (let turn = 0; turn < KILLS; turn++) {
    // Each kill lands on a transfer that has got going again, at a random moment.
    const sent = server.sent();
    await expect.poll(server.sent, { intervals: [50] }).toBeGreaterThan(sent + MiB);
    await sleep(6 * dice[2 * turn]!);
    const victim = VICTIMS[dice[2 * turn + 1]! % VICTIMS.length]!;
    kills[victim]++;
    if (victim === 'connection') server.dropConnections();
    else {
      expect((await running.kill(victim)).code).toBe(victim === 'SIGINT' ? 130 : null);
      expect(existsSync(path.join(terminal.cwd, 'soak.bin'))).toBe(false);
      running = start();
    }
  }
  server.bytesPerSecond = 16 * MiB;
  expect((await running.ended).json()).toMatchObject([{ state: 'saved', proof: 'consistent' }]);
  expect(terminal.hashes()).toEqual({ 'soak.bin': sha256(file) });

  const twice = server.sent() - file.length;
  console.log(`kills: ${JSON.stringify(kills)}; fetched twice: ${(twice / MiB).toFixed(1)} MiB`);
  expect(twice).toBeLessThan(file.length / 100 + RATE * kills.SIGKILL);
});
