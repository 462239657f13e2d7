import type { Address, Reap } from './reap';

/** Any method may reject with the problem `storage-full` or `storage-failed`. */
export interface ReapStore {
  /** Deletes the reaps whose group has been removed. */
  sweep(): Promise<void>;
  reaps(): Promise<Reap[]>;
  /** In the order of `urls`. */
  addresses(id: string, urls: readonly string[]): Promise<(Address | undefined)[]>;
  /** The first of an origin's frontier, shallowest first. */
  frontier(id: string, origin: string, count: number): Promise<Address[]>;
  /** The origins that have a frontier. */
  origins(id: string): Promise<string[]>;
  /** How many addresses start with `prefix`. */
  countFrom(id: string, prefix: string): Promise<number>;
  /** All or nothing, the copy of the crawl's state on its group included. */
  commit(reap: Reap, addresses?: readonly Address[], dropped?: readonly Address[]): Promise<void>;
  /** Tells the tabs how the reap stands, without storing it. */
  announce(reap: Reap): Promise<void>;
  /** Begins a run: the start and the addresses with a copy go to the frontier, and the others are forgotten. */
  restart(reap: Reap): Promise<Reap>;
}
