import type { Clock, CrawlerApi } from '../engine/ports';
import type { ReapStore } from '../model/reap-store';

export interface ReapPorts {
  clock: Clock;
  store: ReapStore;
  engine: CrawlerApi;
}
