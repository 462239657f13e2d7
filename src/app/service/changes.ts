/** Tells whoever waits on one download that it has changed or gone. */
export class Changes {
  private readonly listeners = new Map<string, Set<() => void>>();

  /** Returns what ends the listening. */
  readonly listen = (key: string, listener: () => void): (() => void) => {
    const all = this.listeners.get(key) ?? new Set();
    this.listeners.set(key, all.add(listener));
    return () => void (all.delete(listener) && all.size === 0 && this.listeners.delete(key));
  };

  tell(key: string): void {
    for (const listener of this.listeners.get(key) ?? []) listener();
  }
}
