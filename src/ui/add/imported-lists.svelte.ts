import type { ListOrigin } from '../../model/checksum';
import { readChecksumOrigins } from '../../storage/idb/reads';
import { send } from '../client/send';
import { database } from '../state/database';
import { formatMoment } from '../../text/units';

export function labelOf({ name, importedAt }: ListOrigin): string {
  return `${name} (imported ${formatMoment(importedAt)})`;
}

/** The checksum files that are stored, and apply to every download by its name. */
class ImportedLists {
  all: ListOrigin[] = $state.raw([]);

  async load(): Promise<void> {
    this.all = await readChecksumOrigins(database);
  }

  async forget({ importedAt }: ListOrigin): Promise<void> {
    await send('forgetChecksums', { importedAt });
    await this.load();
  }
}

export const importedLists = new ImportedLists();
