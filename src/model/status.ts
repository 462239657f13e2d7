import type { Problem } from './problem';

/** When a download is tried again unasked. The length of the wait guards against a clock that is set back. */
export interface Retry {
  retryAt: number;
  waitMs: number;
}

/** What a save left of the stored bytes. Those `kept-for-hash` are freed once their SHA-256 is known. */
export type SavedBytes = 'kept' | 'kept-for-hash' | 'freed';

type Untroubled = { problem?: undefined; retryAt?: undefined };

export type Status =
  | (Untroubled & { state: 'queued' | 'verifying' | 'paused' | 'complete' })
  /** The browser runs it in a Background Fetch. */
  | (Untroubled & { state: 'running'; by: 'engine' | 'browser' })
  | (Untroubled & { state: 'saved'; bytes: SavedBytes })
  /** One that is blocked needs the user, and has a retry where its cause may also pass by itself. */
  | ({ state: 'waiting' | 'blocked'; problem: Problem } & Partial<Retry>);

/** The page shows `saving` on top of these while it writes a file. */
export type DownloadState = Status['state'];

export type StatusEvent =
  | { type: 'start' | 'run' | 'verify' | 'interrupt' | 'complete' | 'hashed' }
  | { type: 'wait' | 'block'; problem: Problem; retry?: Retry }
  | { type: 'pause' | 'requeue' | 'start-over' | 'hand-to-browser' | 'take-back' }
  | { type: 'save'; bytes: SavedBytes }
  /** A copy of a download takes on the original's status. Nothing runs the copy yet. */
  | { type: 'adopt'; status: Status };

/** The states in which the engine carries on without being asked. */
export const WORKING_STATES: readonly DownloadState[] = ['queued', 'running', 'waiting', 'verifying'];

export const QUEUED: Status = { state: 'queued' };
const RUNNING: Status = { state: 'running', by: 'engine' };

/** The only way in which a status changes. An event that does not apply leaves it as it is. */
export function transition(status: Status, event: StatusEvent): Status {
  const { state } = status;
  if (event.type === 'start-over') return QUEUED;
  // Without its bytes, a download can only begin again.
  if (state === 'saved' && status.bytes !== 'kept')
    return event.type === 'hashed' ? { state, bytes: 'freed' } : status;
  switch (event.type) {
    case 'start':
      // A retry goes on showing its problem until bytes arrive.
      return state === 'queued' ? RUNNING : status;
    case 'run':
      return RUNNING;
    case 'verify':
      return { state: 'verifying' };
    case 'interrupt':
      return state === 'verifying' || (state === 'running' && status.by === 'engine') ? QUEUED : status;
    case 'wait':
    case 'block':
      return { state: event.type === 'wait' ? 'waiting' : 'blocked', problem: event.problem, ...event.retry };
    case 'complete':
      return state === 'saved' ? status : { state: 'complete' };
    case 'save':
      return { state: 'saved', bytes: event.bytes };
    case 'adopt':
      return ['running', 'verifying'].includes(event.status.state) ? QUEUED : event.status;
    case 'hashed':
      return status;
    case 'pause':
      return isUnderWay(status) ? { state: 'paused' } : status;
    case 'requeue':
      return QUEUED;
    case 'hand-to-browser':
      return ['queued', 'running', 'waiting'].includes(state) ? { state: 'running', by: 'browser' } : status;
    case 'take-back':
      return isWithBrowser(status) ? QUEUED : status;
  }
}

/** It will move, or be tried again, without the user. */
export function isUnderWay({ state, retryAt }: Status): boolean {
  return WORKING_STATES.includes(state) || retryAt !== undefined;
}

export function isWithBrowser(status: Status): boolean {
  return status.state === 'running' && status.by === 'browser';
}

export function isFinished(state: DownloadState): boolean {
  return state === 'complete' || state === 'saved';
}
