import type { Settings } from '../model/settings';
import type { HttpClient } from './http/client';
import type { Ports } from './ports';
import type { ImportedChecksums } from './stored/imported-checksums';

/** What every download shares. */
export interface Context extends Omit<Required<Ports>, 'network'> {
  settings(): Settings;
  http: HttpClient;
  imported: ImportedChecksums;
}
