import type { Settings } from '../model/settings';
import type { Hosts } from './http/hosts';
import type { Ports } from './ports';
import type { Throttle } from './http/throttle';

/** What every download shares. */
export interface Context extends Required<Ports> {
  settings(): Settings;
  hosts: Hosts;
  /** The limit on all downloads together. */
  throttle: Throttle;
}
