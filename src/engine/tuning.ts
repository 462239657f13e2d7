import { KiB, MiB } from '../lib/bytes';
import type { Tuning } from './ports';

export const DEFAULT_TUNING: Tuning = {
  overlap: 256,
  chunk: 4 * MiB,
  minRange: 512 * KiB,
  window: 256 * MiB,
  bridge: 2 * MiB,
};
