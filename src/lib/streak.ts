/** Counts how many times in a row the same value has come. */
export class Streak<Value> {
  private last?: { value: Value; times: number };

  /** Returns the length of the streak, this value included. */
  add(value: Value): number {
    const times = this.last && this.last.value === value ? this.last.times + 1 : 1;
    this.last = { value, times };
    return times;
  }

  reset(): void {
    this.last = undefined;
  }
}
