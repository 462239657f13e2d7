/** Named locks, shared by everything that works on the same storage. In a browser, `navigator.locks` is one. */
export interface Locks {
  /** Runs `work` once no other work holds the name. */
  request<Result>(name: string, work: () => Promise<Result>): Promise<Result>;
}

/** Locks within one process. */
export function localLocks(): Locks {
  const lastByName = new Map<string, Promise<unknown>>();
  return {
    request(name, work) {
      const result = (lastByName.get(name) ?? Promise.resolve()).then(work);
      const forget = (): void => void (lastByName.get(name) === ended && lastByName.delete(name));
      const ended = result.then(forget, forget);
      lastByName.set(name, ended);
      return result;
    },
  };
}
