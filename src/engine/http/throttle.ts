/** A speed limit. Bytes are paid for in the order asked, so downloads that share one take turns. */
export class Throttle {
  private paidUntil = 0;
  private paidRate = 0;

  /** `rate` is in bytes a second; 0 is no limit. */
  constructor(readonly rate: () => number) {}

  /** Charges the bytes, and returns how long to wait before moving them. */
  charge(now: number, bytes: number): number {
    const rate = this.rate();
    if (rate !== this.paidRate) this.paidUntil = 0;
    this.paidRate = rate;
    if (!rate) return 0;
    // A little unused time is honoured, or late timers would hold the speed below the limit.
    const turn = Math.max(this.paidUntil, now - 100);
    this.paidUntil = turn + (1000 * bytes) / rate;
    return turn - now;
  }
}
