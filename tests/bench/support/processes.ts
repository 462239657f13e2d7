import { readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { KiB } from '../../servers/files';

const TICKS_A_SECOND = 100;

/** The fields of `/proc/PID/stat` from the state on, or none for a process that has just ended. */
function statOf(pid: string) {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ');
  } catch {
    return [];
  }
}

function groupOf(leader: number) {
  return readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && Number(statOf(pid)[2]) === leader);
}

/** The proportional set size of a whole process group, in bytes. Linux only. */
export async function memoryOf(leader: number) {
  const rollups = await Promise.all(
    groupOf(leader).map((pid) => readFile(`/proc/${pid}/smaps_rollup`, 'utf8').catch(() => '')),
  );
  return rollups.reduce((sum, text) => sum + Number(/^Pss:\s+(\d+)/m.exec(text)?.[1] ?? 0) * KiB, 0);
}

export function cpuSecondsOf(leader: number) {
  const ticks = groupOf(leader).map((pid) => {
    const [user = 0, system = 0] = statOf(pid).slice(11, 13).map(Number);
    return user + system;
  });
  return ticks.reduce((sum, count) => sum + count, 0) / TICKS_A_SECOND;
}

/** The most memory that the group held while `work` ran, sampled twice a second. */
export async function peakMemory(leader: number, work: () => Promise<unknown>) {
  const samples = [memoryOf(leader)];
  const timer = setInterval(() => samples.push(memoryOf(leader)), 500);
  await work().finally(() => clearInterval(timer));
  return Math.max(...(await Promise.all([...samples, memoryOf(leader)])));
}
