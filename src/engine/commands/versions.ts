// Which of an address's downloads a row gets. `own-copy.ts` parts rows again when one of them decides something.

import { isUsers } from '../../model/checksum';
import { failsChecksum, isFreed, type Download, type FileSpec } from '../../model/download';
import { groupBy } from '../../lib/group-by';
import { keyOf } from '../../model/link';
import { holdersOf, isHeldByOthers, isVersion, type Holder } from '../../model/sharing';
import type { Store } from '../../storage/storage';
import type { Tasks } from '../queue/tasks';

/** An address's first download has the address as its key. Further ones have `#2`, `#3` and so on after it. */
export class Versions {
  /** By address. Some of these may have been removed since. */
  private numbered?: Map<string, string[]>;

  constructor(
    private readonly store: Store,
    private readonly tasks: Tasks,
  ) {}

  /** The downloads of these addresses, by address. */
  async of(addresses: readonly string[]): Promise<Map<string, Download[]>> {
    const numbered = await this.index();
    const keys = [...new Set(addresses)].flatMap((address) => [address, ...(numbered.get(address) ?? [])]);
    const held = (await this.tasks.current(keys)).filter((download) => download !== undefined);
    return groupBy(held, ({ key }) => keyOf(key));
  }

  /** A numbered key that no download has, and that is not given out again. */
  async another(address: string): Promise<string> {
    const numbered = await this.index();
    const known = numbered.get(address) ?? [];
    numbered.set(address, known);
    for (let number = 2; ; number++) {
      const key = `${address}#${number}`;
      if (known.includes(key)) continue;
      known.push(key);
      if (!(await this.tasks.current([key]))[0]) return key;
    }
  }

  private async index(): Promise<Map<string, string[]>> {
    return (this.numbered ??= groupBy(
      (await this.store.keys()).filter((key) => /#\d+$/.test(key)),
      keyOf,
    ));
  }
}

/** The download that `row` is to hold for the file. Undefined where it needs a new one. */
export function versionFor(row: Holder, file: FileSpec, versions: readonly Download[]): Download | undefined {
  const own = versions.filter((download) => holdersOf(download).includes(row)).reverse();
  // A group needs the bytes, and so does a new row, since the saved copies are the other rows' to replace or delete.
  // Fetching them again into a shared download would undo those rows' saves.
  const needsBytes = (download: Download): boolean => row !== undefined || !download.listed;
  const serves = (download: Download): boolean =>
    isVersion(download, file) &&
    !(needsBytes(download) && isFreed(download) && isHeldByOthers(download, row));
  return (
    own.find(serves) ??
    own.find(
      (download) => !isHeldByOthers(download, row) && (row !== undefined || !isRival(download, file)),
    ) ??
    versions.find((download) => serves(download) && !awaitsDecision(download))
  );
}

function awaitsDecision(download: Download): boolean {
  return (
    failsChecksum(download) || ['changed', 'newer-version'].includes(download.status.problem?.kind ?? '')
  );
}

/** A link that comes again with another checksum names a second version, unless that corrects the first checksum. */
function isRival(download: Download, { checksum }: FileSpec): boolean {
  const held = download.given.checksum;
  if (!held || !checksum || failsChecksum(download) || isFreed(download)) return false;
  if (held.algorithm !== checksum.algorithm) return !isUsers(held) && !isUsers(checksum);
  return download.proof === 'verified' || !isUsers(checksum);
}
