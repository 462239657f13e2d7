import { HEARTBEAT } from '../../../model/command';
import { Busy } from '../../browser/worker/busy';

declare const self: ServiceWorkerGlobalScope;

/** Well inside the 30 seconds after which Firefox ends a worker that gets no event. */
const HEARTBEAT_MS = 10_000;

/**
 * Keeps the worker alive while it has work, by the means meant for it: the latest event is held open, and open
 * tabs are asked for a new one now and then. With every tab closed, the browser's limit on that event applies.
 */
export class Lifetime extends Busy {
  private release?: () => void;
  private streams = 0;
  private heartbeat?: ReturnType<typeof setInterval>;

  protected follow(): void {
    if (this.reasons.size) {
      if (this.heartbeat !== undefined) return;
      this.heartbeat = setInterval(() => void askTabsForEvent(), HEARTBEAT_MS);
      if (!this.release) void askTabsForEvent();
      return;
    }
    clearInterval(this.heartbeat);
    this.heartbeat = undefined;
    this.release?.();
    this.release = undefined;
  }

  /**
   * A stream that the browser reads keeps the worker alive by itself. No event is held meanwhile, since Chromium ends
   * a worker whose event has lasted five minutes.
   */
  carriedBy(stream: Promise<unknown>): void {
    this.streams++;
    this.release?.();
    this.release = undefined;
    const end = (): void => void this.streams--;
    stream.then(end, end);
  }

  /** Holds the event until `work` is done, and from then on until a later one takes over or no work is left. */
  hold(event: ExtendableEvent, work: Promise<unknown>): void {
    const takeOver = (): Promise<void> | undefined => {
      this.release?.();
      this.release = undefined;
      return this.reasons.size && !this.streams
        ? new Promise((resolve) => (this.release = resolve))
        : undefined;
    };
    event.waitUntil(work.then(takeOver, takeOver));
  }
}

async function askTabsForEvent(): Promise<void> {
  for (const tab of await self.clients.matchAll({ includeUncontrolled: true }))
    tab.postMessage({ type: HEARTBEAT });
}
