import type { Politeness } from '../../model/download';
import type { Clock } from '../../lib/waiting';

interface User {
  notify(): void;
}

/** Holds a job's requests and large files together to their limits on one host. Other downloads do not count. */
export class PolitenessGate {
  private readonly held = new Map<User, number>();
  /** First come, first served, or a stream of pages would keep a large file waiting for ever. */
  private readonly line = new Set<User>();
  private active = 0;
  private lastAt = -Infinity;
  private cancelTimer?: () => void;

  constructor(private readonly clock: Clock) {}

  /** If not, the user is notified when that may have changed. */
  admits(user: User, { connections, delayMs }: Politeness): boolean {
    this.line.add(user);
    if (this.first !== user || this.active >= connections) return false;
    const wait = this.lastAt + delayMs - this.clock.now();
    if (wait <= 0) return true;
    this.cancelTimer?.();
    this.cancelTimer = this.clock.after(wait, () => this.first?.notify());
    return false;
  }

  opened(user: User): void {
    this.held.set(user, (this.held.get(user) ?? 0) + 1);
    this.active++;
    this.lastAt = this.clock.now();
    this.left(user);
  }

  closed(user: User): void {
    const own = this.held.get(user);
    if (!own) return;
    if (own > 1) this.held.set(user, own - 1);
    else this.held.delete(user);
    this.active--;
    this.first?.notify();
  }

  left(user: User): void {
    if (this.line.delete(user)) this.first?.notify();
  }

  /** The user holds every connection, and one that has none is next in line. */
  keepsOthersOut(user: User): boolean {
    const { first, active } = this;
    return active > 1 && this.held.get(user) === active && first !== undefined && first !== user;
  }

  private get first(): User | undefined {
    return this.line.values().next().value;
  }
}
