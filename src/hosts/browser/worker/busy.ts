/** The reasons that a worker has to stay alive. Each host keeps it alive in its own way. */
export abstract class Busy {
  protected readonly reasons = new Set<string | object>();

  /** `reason` holds for as long as `busy`. */
  set(reason: string | object, busy: boolean): void {
    this.reasons[busy ? 'add' : 'delete'](reason);
    this.follow();
  }

  during<T>(work: Promise<T>): Promise<T> {
    this.set(work, true);
    return work.finally(() => this.set(work, false));
  }

  protected abstract follow(): void;
}
