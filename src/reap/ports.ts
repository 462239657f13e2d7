import type { CrawlerApi } from '../engine/ports';
import type { ReapStore } from '../model/reap-store';
import type { Clock } from '../model/waiting';

export interface ReapPorts {
  clock: Clock;
  store: ReapStore;
  engine: CrawlerApi;
}
