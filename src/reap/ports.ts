import type { Clock, CreateHasher, CrawlerApi } from '../engine/ports';
import type { ReapStore } from '../model/reap-store';

export interface ReapPorts {
  clock: Clock;
  store: ReapStore;
  engine: CrawlerApi;
  createHasher: CreateHasher;
}
