import type { ListOrigin } from '../../model/checksum';
import { query, send } from '../client/send';
import { formatMoment } from '../../text/units';

export function labelOf({ name, importedAt }: ListOrigin): string {
  return `${name} (imported ${formatMoment(importedAt)})`;
}

/** The checksum files that are stored, and apply to every download by its name. */
class ImportedLists {
  all: ListOrigin[] = $state.raw([]);

  async load(): Promise<void> {
    this.all = await query('checksumLists', {});
  }

  async forget({ importedAt }: ListOrigin): Promise<void> {
    await send('forgetChecksums', { importedAt });
    await this.load();
  }
}

export const importedLists = new ImportedLists();
