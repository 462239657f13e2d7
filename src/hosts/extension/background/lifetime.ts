import { Busy } from '../../browser/worker/busy';

const ALARM = 'work';
/** Both browsers stop a background after 30 seconds without a call to them. */
const TICK_MS = 15_000;
/** A shorter wait is sat out awake. It is also how soon a background that was stopped at its work starts again. */
const LONG_WAIT_MS = 60_000;

/** Keeps the background alive while it has work to do, and lets it sleep through a long wait until an alarm. */
export class Lifetime extends Busy {
  private timer?: ReturnType<typeof setInterval>;
  private sleepsUntil?: number;

  /** `dueAt` tells when work is next due, given what is busy. */
  constructor(private readonly dueAt: (reasons: ReadonlySet<unknown>) => Promise<number>) {
    super();
  }

  protected follow(): void {
    if (this.reasons.size === 0 || this.timer !== undefined) return;
    this.timer = setInterval(() => void this.tick(), TICK_MS);
    this.stayAwake();
  }

  private async tick(): Promise<void> {
    if (this.reasons.size === 0) {
      clearInterval(this.timer);
      this.timer = undefined;
      return void chrome.alarms.clear(ALARM);
    }
    const when = await this.dueAt(this.reasons).catch(() => 0);
    if (when < Date.now() + LONG_WAIT_MS) return this.stayAwake();
    if (when !== this.sleepsUntil) void chrome.alarms.create(ALARM, { when });
    this.sleepsUntil = when;
  }

  /** The call itself keeps the background alive. The alarm rings only if the calls stop. */
  private stayAwake(): void {
    this.sleepsUntil = undefined;
    void chrome.alarms.create(ALARM, { when: Date.now() + LONG_WAIT_MS });
  }
}
