// Prints the table in docs/reference/faults.md: the fault table against other downloaders, and against KeepBytes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { expect, test } from '../browser/support';
import { runFaults, type Observation } from '../browser/support/fault-run';
import { runInLibrary } from '../browser/support/library-faults';
import { expectedOf, stage, TRANSFER_FAULTS, type Fault } from '../servers/faults';
import { ENDLESS_BYTES, startFaultServer } from '../servers/faults-server';
import { removeFolder, scratchFolder } from '../servers/files';
import { program } from '../servers/programs';

const PEERS = {
  aria2c: '--no-conf -c -x6 -s6 -k1M --timeout=10 -o out',
  wget: '--no-config -c --timeout=10 -O out',
  curl: '-q -C - -fL --speed-time 10 -o out',
};
const RIGHT = 'right';
const STOPPED = 'error';
const WRONG = '**wrong**';
const ENDLESS = '**no end**';

/** A user runs a failed command again, so each peer gets this many runs, a second apart. */
const RUNS = 15;
const PATIENCE_MS = 90_000;
/** With many more, a peer times out before its first bytes arrive, and so never meets the fault. */
const AT_ONCE = 16;

async function runPeer(peer: keyof typeof PEERS, fault: Fault) {
  const { file, next, behaviour } = stage(fault);
  const server = await startFaultServer(behaviour);
  const cwd = scratchFolder('peer');
  const args = [...PEERS[peer].split(' '), server.origin + (fault.path ?? '/file.bin')];
  const until = Date.now() + PATIENCE_MS;
  try {
    for (let run = 0; run < RUNS && Date.now() < until; run++) {
      const child = spawn(program(peer), args, { cwd, env: {}, stdio: 'ignore', timeout: 30_000 });
      const [code] = await once(child, 'exit');
      if (server.log.some(({ sent }) => sent >= ENDLESS_BYTES)) return ENDLESS;
      if (code === 0) {
        const saved = readFileSync(path.join(cwd, 'out'));
        // These programs do not undo a content encoding, and keeping it whole loses nothing.
        return saved.equals(file) || saved.equals(next) || saved.equals(gzipSync(file)) ? RIGHT : WRONG;
      }
      await sleep(1000);
    }
    return STOPPED;
  } finally {
    await Promise.all([server.close(), removeFolder(cwd)]);
  }
}

function resultOf({ state, right }: Observation) {
  if (state === 'complete') return right ? RIGHT : WRONG;
  return state === 'blocked' ? STOPPED : ENDLESS;
}

test('the fault table against aria2, wget and curl', async () => {
  const faults = Object.values(TRANSFER_FAULTS).flat();
  const columns: Record<string, string[]> = {};
  const peers = Object.keys(PEERS) as (keyof typeof PEERS)[];
  for (const peer of peers) columns[peer] = [];
  const jobs = peers.flatMap((peer) => faults.map((fault, index) => ({ peer, fault, index })));
  const work = async () => {
    for (let job; (job = jobs.shift());) columns[job.peer]![job.index] = await runPeer(job.peer, job.fault);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  const verdicts = { right: RIGHT, error: STOPPED, wrong: WRONG };
  columns['`keepbytes get`'] = (await runInLibrary(faults)).map(({ verdict }) => verdicts[verdict]);
  for (const sight of ['exposed', 'hidden', 'relayed'] as const) {
    const seen = await runFaults(faults, sight);
    columns[`KeepBytes, ${sight}`] = faults.map(({ name }) => resultOf(seen[name]!));
    for (const fault of faults.filter((other) => !expectedOf(other, sight).undetectable))
      expect.soft([RIGHT, STOPPED], `${fault.name}, ${sight}`).toContain(resultOf(seen[fault.name]!));
  }

  const results = Object.values(columns);
  const count = (column: string[], result: string) => column.filter((other) => other === result).length;
  const table = [
    ['fault', ...Object.keys(columns)],
    ['---', ...results.map(() => '---')],
    ...faults.map(({ name }, index) => [name, ...results.map((column) => column[index])]),
    ...[RIGHT, STOPPED, WRONG, ENDLESS].map((result) => [
      `in all: ${result}`,
      ...results.map((column) => count(column, result)),
    ]),
  ]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
  writeFileSync(test.info().outputPath('peers.md'), table);
  console.log(table);
});
