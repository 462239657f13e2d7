import { storedBytes, type Download } from '../../../model/download';
import { keyOf } from '../../../model/link';
import { digestOf } from '../../../storage/disk/control-file';
import type { EarlierPart } from '../../../storage/disk/earlier-parts';
import { INNER_PARTS, type Host } from '../download/host';

/** Lets a reap's large files go on from the bytes that an earlier run left unfinished. */
export class ReapedParts {
  private readonly seen = new Set<string>();
  private readonly resumed = new Set<string>();
  /** Settles when the reap runs again. */
  settled: Promise<void> = Promise.resolve();

  constructor(
    private readonly host: Host,
    private readonly signal: AbortSignal,
  ) {}

  changed({ key, groups, status, given }: Download): void {
    const { identities, parts, service } = this.host;
    // The site has a newer version, which a mirror wants.
    if (status.problem?.kind === 'changed' && this.resumed.delete(key))
      this.inTurn(() => service.commands.startOver({ key }));
    // One that comes with a checksum is being restored from the export, which has its bytes.
    if (this.seen.has(key) || given.checksum) return;
    this.seen.add(key);
    const identity = { id: digestOf(`reap ${keyOf(key)}`), link: digestOf(keyOf(key)) };
    identities.set(key, identity);
    const earlier = parts.earlier.find(`${INNER_PARTS}/`, identity);
    if (earlier && !earlier.isBusy) this.inTurn(() => this.resume(key, groups, earlier));
  }

  /** The export has its bytes now, so no partial file need stay. */
  exported({ key }: Download): void {
    const { identities, parts } = this.host;
    const identity = identities.get(key);
    identities.delete(key);
    if (identity) parts.earlier.delete(`${INNER_PARTS}/`, identity);
  }

  private async resume(key: string, groups: string[], earlier: EarlierPart): Promise<void> {
    const { service, storage, parts } = this.host;
    await service.commands.pause({ targets: { groups } });
    try {
      const [fresh] = await storage.downloads([key]);
      if (fresh && storedBytes(fresh) === 0 && (await parts.resume(fresh, earlier, this.signal)))
        this.resumed.add(key);
    } finally {
      await service.commands.resume({ targets: { groups } });
    }
  }

  /** Where this fails, the file is only fetched from its start. */
  private inTurn(work: () => Promise<void>): void {
    this.settled = this.settled.then(work).catch(() => undefined);
  }
}
