import { UNWATCHED, type Watch } from '../../lib/content';
import type { AppEvent } from '../interface/app';
import type { AppPorts } from '../ports';
import type { SaveProgress } from '../interface/saving';

const REPORT_EVERY_MS = 200;
const lockOf = (key: string): string => `keepbytes-save ${key}`;

/** The rows that this tab or another is saving, by row key. */
export class Saves {
  /** Rows whose save failed here, or was cancelled in any tab. They are not saved again unasked. */
  readonly held = new Set<string>();
  private readonly own = new Map<string, AbortController>();
  private readonly inOtherTabs = new Set<string>();
  private running = 0;

  constructor(private readonly context: AppPorts & { emit(event: AppEvent): void }) {
    context.peers?.onMessage(({ key, progress }) => (progress ? this.follow(key, progress) : this.stop(key)));
  }

  isShown(key: string): boolean {
    return this.own.has(key) || this.inOtherTabs.has(key);
  }

  /** Waits until no tab is saving the row, and lets none begin while `work` runs. */
  alone<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    return this.context.locks.request(lockOf(key), work);
  }

  /** Shows the row as being saved, in every tab, while `work` runs. Only inside `alone`. */
  async show<Result>(key: string, total: number, work: (watch: Watch) => Promise<Result>): Promise<Result> {
    const { clock, emit, peers } = this.context;
    const cancelling = new AbortController();
    let done = 0;
    let reportedAt = -Infinity;
    const advance = (bytes: number): void => {
      done += bytes;
      if (done < total && clock.now() - reportedAt < REPORT_EVERY_MS) return;
      reportedAt = clock.now();
      const progress = { done: Math.min(done, total), total };
      emit({ kind: 'save-progress', key, progress });
      peers?.post({ key, progress });
    };
    this.own.set(key, cancelling);
    try {
      advance(0);
      return await this.beside(key, (watch) => work({ ...watch, signal: cancelling.signal, advance }));
    } finally {
      this.own.delete(key);
      emit({ kind: 'save-progress', key });
    }
  }

  /** A save with no progress and no cancelling, for one file of a job whose row goes on showing the others' download. */
  async beside<Result>(key: string, work: (watch: Watch) => Promise<Result>): Promise<Result> {
    const { emit } = this.context;
    const closing: Watch['closing'] = (bytes, closed) => {
      emit({ kind: 'save-closing', key, bytes, closed });
      return closed;
    };
    if (this.running++ === 0) emit({ kind: 'save-busy', busy: true });
    try {
      return await work({ ...UNWATCHED, closing });
    } finally {
      if (--this.running === 0) emit({ kind: 'save-busy', busy: false });
    }
  }

  run<Result>(key: string, total: number, work: (watch: Watch) => Promise<Result>): Promise<Result> {
    return this.alone(key, () => this.show(key, total, work));
  }

  cancel(key: string): void {
    this.stop(key);
    this.context.peers?.post({ key });
  }

  private stop(key: string): void {
    this.held.add(key);
    this.own.get(key)?.abort();
  }

  private follow(key: string, progress: SaveProgress): void {
    const { emit } = this.context;
    emit({ kind: 'save-progress', key, progress });
    if (this.inOtherTabs.has(key)) return;
    this.inOtherTabs.add(key);
    // The lock comes free when that save ends, even if its tab has died.
    void this.alone(key, async () => {
      this.inOtherTabs.delete(key);
      emit({ kind: 'save-progress', key });
    });
  }
}
