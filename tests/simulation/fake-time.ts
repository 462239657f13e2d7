interface Timer {
  at: number;
  action?: () => void;
}

/** Time that moves only when nothing is left to do. */
export class FakeTime {
  now = Date.UTC(2030, 0, 1);
  /** Latest first. */
  private timers: Timer[] = [];

  after(ms: number, action: () => void): () => void {
    const timer: Timer = { at: this.now + Math.max(0, Math.ceil(ms)), action };
    let index = this.timers.length;
    while (index > 0 && this.timers[index - 1]!.at <= timer.at) index--;
    this.timers.splice(index, 0, timer);
    return () => void (timer.action = undefined);
  }

  /** Runs timers until `done`. False if that takes longer than `ms`, or nothing is left that could bring it about. */
  async runUntil(done: () => boolean, ms: number): Promise<boolean> {
    const deadline = this.now + ms;
    for (let steps = 0; steps < 2_000_000; steps++) {
      await new Promise(setImmediate);
      if (done()) return true;
      while (this.timers.length && !this.timers.at(-1)!.action) this.timers.pop();
      const timer = this.timers.at(-1);
      if (!timer || timer.at > deadline) {
        this.now = Math.max(this.now, deadline);
        return false;
      }
      this.timers.pop();
      this.now = Math.max(this.now, timer.at);
      timer.action!();
    }
    throw new Error('The engine is spinning');
  }
}
