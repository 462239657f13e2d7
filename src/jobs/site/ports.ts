import type { JobEngine } from '../../engine/job-engine';
import type { FileSpec } from '../../model/download';
import type { SiteStore } from '../../storage/sites';
import type { Clock } from '../../lib/waiting';

export interface ReapPorts {
  clock: Clock;
  store: SiteStore;
  engine: JobEngine;
  /** Gives playlists rows of their own, unless their videos are finished already. */
  addVideos?(files: FileSpec[]): Promise<unknown>;
  /** Whether a request for the URL would be given a stored cookie, password or header. */
  holdsLogin(url: string): Promise<boolean>;
}
