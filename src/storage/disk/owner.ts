import { hostname, uptime } from 'node:os';
import { codeOf } from './places';

/** The run that is working on a partial file. */
export interface Owner {
  host: string;
  pid: number;
  /** When its machine started, in seconds. */
  boot: number;
  run: string;
}

/** A run touches its control files every second. */
const SILENT_MS = 30_000;
/** The time of a start is worked out from a clock that may have been set since. */
const SAME_BOOT_SECONDS = 60;

const runsHere = new Set<string>();
const bootTime = (): number => Math.round(Date.now() / 1000 - uptime());

export function beginRun(): Owner {
  const run = Math.random().toString(36).slice(2);
  runsHere.add(run);
  return { host: hostname(), pid: process.pid, boot: bootTime(), run };
}

export function endRun({ run }: Owner): void {
  runsHere.delete(run);
}

/** A run on another machine, or in another container, is known only by when it last `touched` its file. */
export function isAlive({ host, pid, boot, run }: Owner, touched: number): boolean {
  if (host !== hostname()) return Date.now() - touched < SILENT_MS;
  if (pid === process.pid) return runsHere.has(run);
  return Math.abs(boot - bootTime()) < SAME_BOOT_SECONDS && isRunning(pid);
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
