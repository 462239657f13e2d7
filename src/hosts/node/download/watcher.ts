import { lackingOf } from '../../../engine/stored/wanted';
import { sizeOf } from '../../../lib/range';
import { isWantedWhole } from '../../../model/asks';
import { awaitsHash, pathOf, storedBytes, type Download } from '../../../model/download';
import { stateOfGroup, type Group } from '../../../model/jobs/group';
import { isUnreadPlaylist } from '../../../model/jobs/video';
import { hostOf } from '../../../model/link';
import type { Live } from '../../../model/live';
import type { Problem } from '../../../model/problem';
import { isFinished, type DownloadState } from '../../../model/status';

/** What keeps every download from a host waiting, though only the first in line shows it. */
const OF_HOST: Problem['kind'][] = ['host-down', 'rate-limited', 'relay-failed', 'stalled'];
/** A host that has long been down still gets this long for a file that has just come up. */
const LEAST_TURN_MS = 3000;
/** Time for a few tries. A disk that still refuses a write then, as at its largest file size, needs the user. */
const DISK_PATIENCE_MS = 4500;

/** How a download or a video stands. */
export interface Standing {
  path: string;
  state: DownloadState;
  problem?: Problem;
  retryAt?: number;
  stored: number;
  size?: number;
  /** It rises while stored bytes are hashed, or compared with the server's. */
  checked: number;
  isOver: boolean;
}

/** `replaced`: a playlist has become a video. */
export type Ending = 'over' | 'replaced' | { problem: Problem; gaveUp?: boolean };

interface Followed {
  link: string;
  host: string;
  standing: Standing;
  mostStored: number;
  idleMs: number;
  elapsedMs: number;
  queuedMs: number;
  /** The last since it made progress. */
  problem?: Problem;
  isEnough?(download: Download): boolean;
  end(ending: Ending): void;
}

interface Question {
  host: string;
  silentMs: number;
  giveUp(problem: Problem): void;
}

export function standingOf(download: Download): Standing {
  const { status, hashing, suspect } = download;
  const { state, problem, retryAt } = status;
  const stored = storedBytes(download);
  const size = isWantedWhole(download) ? download.total : stored + sizeOf(lackingOf(download).flat());
  return {
    ...{ state, problem, retryAt, path: pathOf(download), stored, size },
    checked: (hashing?.offset ?? 0) - sizeOf(suspect),
    // Hashing reads the bytes back, and may yet find some damaged.
    isOver: state === 'blocked' ? !isUnreadPlaylist(download) : isFinished(state) && !awaitsHash(download),
  };
}

export function standingOfJob(group: Group): Standing {
  const { name, status, tally } = group;
  const state = stateOfGroup(group);
  return {
    ...{ state, problem: status.problem, path: name, stored: tally.stored },
    size: tally.unsized ? undefined : tally.total,
    checked: tally.states.complete ?? 0,
    isOver: state === 'blocked' || isFinished(state),
  };
}

/** Waits for downloads to end, and gives up on those that make no progress. */
export class Watcher {
  private readonly followed = new Map<string, Followed>();
  private readonly hostsDown = new Map<string, { problem: Problem; forMs: number }>();
  private readonly listeners = new Map<string, () => void>();
  private readonly questions = new Set<Question>();

  constructor(private readonly patienceMs: number) {}

  /** `id` is a download's key or a job's id. A download is also over once it `isEnough`. */
  follow(id: string, link: string, standing: Standing, isEnough?: Followed['isEnough']): Promise<Ending> {
    if (standing.isOver) return Promise.resolve('over');
    return new Promise((resolve) => {
      const end = (ending: Ending): void => (this.followed.delete(id), resolve(ending));
      const times = { idleMs: 0, elapsedMs: 0, queuedMs: 0 };
      this.followed.set(id, {
        link,
        host: hostOf(link),
        standing,
        mostStored: standing.stored,
        ...times,
        isEnough,
        end,
      });
    });
  }

  /** For a look-up, whose progress shows only in replies. Gives the problem instead where none comes in time. */
  answerTo<Answer>(link: string, work: Promise<Answer>): Promise<{ answer: Answer } | { problem: Problem }> {
    return new Promise((resolve, reject) => {
      const question: Question = {
        host: hostOf(link),
        silentMs: 0,
        giveUp: (problem) => resolve({ problem }),
      };
      this.questions.add(question);
      void work.then((answer) => resolve({ answer }), reject).finally(() => this.questions.delete(question));
    });
  }

  /** One listener for each download. Gives what ends the listening. */
  listen(key: string, listener: () => void): () => void {
    this.listeners.set(key, listener);
    return () => void this.listeners.delete(key);
  }

  changed(download: Download): void {
    this.listeners.get(download.key)?.();
    const one = this.followed.get(download.key);
    if (one?.isEnough?.(download)) return one.end('over');
    if (one) return this.update(download.key, standingOf(download));
    const job = download.status.problem && this.followed.get(download.groups[0] ?? '');
    if (job) job.problem = download.status.problem;
  }

  update(id: string, standing: Standing): void {
    const one = this.followed.get(id);
    if (!one) return;
    if (standing.stored > one.mostStored || standing.checked > one.standing.checked) {
      Object.assign(one, { idleMs: 0, problem: undefined });
      this.hostsDown.delete(one.host);
    }
    const { problem, stored } = standing;
    Object.assign(one, {
      standing,
      mostStored: Math.max(one.mostStored, stored),
      problem: problem ?? one.problem,
    });
    if (standing.isOver) one.end('over');
    else if (problem && OF_HOST.includes(problem.kind) && !this.hostsDown.has(one.host))
      this.hostsDown.set(one.host, { problem, forMs: 0 });
  }

  removed(keys: readonly string[]): void {
    for (const key of keys) this.followed.get(key)?.end('replaced');
  }

  end(id: string): void {
    this.followed.get(id)?.end('over');
  }

  endAll(): void {
    for (const { end } of this.followed.values()) end('over');
  }

  /** Lets `ms` pass, in which requests may have been `unanswered`. Gives what is under way. */
  tick(
    ms: number,
    date: number,
    live: readonly Live[],
    unanswered: boolean,
  ): (Followed & { speed: number })[] {
    // A look-up may be waiting for a connection that a download uses.
    const isSilent = unanswered && !live.some(({ speed }) => speed > 0);
    for (const question of this.questions) {
      question.silentMs = isSilent ? question.silentMs + ms : 0;
      if (question.silentMs >= this.patienceMs) question.giveUp({ kind: 'stalled', host: question.host });
    }
    const speeds = new Map<string, number>();
    for (const { key, groups, speed } of live)
      for (const id of [key, ...groups]) speeds.set(id, (speeds.get(id) ?? 0) + speed);
    for (const host of this.hostsDown.values()) host.forMs += ms;
    return [...this.followed].flatMap(([id, one]) => {
      const { state, retryAt = Infinity } = one.standing;
      const speed = speeds.get(id);
      // One that waits for a slot has had no chance to make progress.
      if (speed === undefined && (state === 'queued' || retryAt < date)) {
        const down = this.hostsDown.get(one.host);
        if ((one.queuedMs += ms) >= LEAST_TURN_MS && down && down.forMs >= this.patienceMs)
          one.end({ problem: down.problem, gaveUp: true });
        if (state === 'queued') return [];
      } else {
        one.elapsedMs += ms;
        one.idleMs += ms;
        if (one.problem?.kind === 'storage-failed' && one.idleMs >= DISK_PATIENCE_MS)
          one.end({ problem: one.problem });
        // A server without ranges sends stored bytes again before any new one.
        else if (one.idleMs >= this.patienceMs && !speed && state !== 'verifying' && !isFinished(state))
          one.end({ problem: one.problem ?? { kind: 'stalled', host: one.host }, gaveUp: true });
      }
      return { ...one, speed: speed ?? 0 };
    });
  }
}
