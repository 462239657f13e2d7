import type { MemoryFolder } from '../memory-folder';
import type { Disk } from '../memory-store';
import { Contents, filesIn, ownRow, unzipped, urlOf, type Holding } from './contents';
import { ARCHIVE, HOLDING_WORDS, type Host, type Version } from './host';
import { isEdited, type UserFiles } from './user-files';

const named = ({ url, number }: Version): string => `version ${number} of ${url}`;
const isFinished = ({ download }: Holding): boolean =>
  ['complete', 'saved'].includes(download?.status.state ?? '');

/** What the user has said. The user writes it, and the oracle reads it. */
export class Said {
  /** Stored bytes that may go: a removed row's, one address's in a row that starts it over, or an outdated version. */
  discards: { row: string; url?: string; version?: Version }[] = [];
  /** Addresses that a host had really dropped when the user confirmed an update. */
  readonly gone = new Set<string>();
  /** Collections that the user has asked to bring up to date. */
  readonly refreshed = new Set<string>();
  /** Paths that the user was shown, and agreed to replace. */
  readonly replace = new Set<string>();
  /** The user has agreed that a site may lose most of what it had. */
  acceptsLoss = false;
  /** By row and address: the checksums that came with it. */
  readonly checksums = new Map<string, Set<string>>();
  /** By the digest of an archive's directory: its members in order, as the host served them. */
  readonly members = new Map<string, Buffer[]>();
  /** By row: the links that the results must account for. */
  readonly links = new Map<string, string[]>();
}

/** Judges the four invariants from what the host served, what the user said, and the bytes that are really there. */
export class Oracle {
  readonly said = new Said();
  /** The first invariant that broke. */
  fault?: string;
  readonly contents: Contents;
  private held: Holding[] = [];
  private readonly everSaved = new Set<Version>();
  /** Places whose file the user has edited, or has agreed to replace. */
  private readonly touched = new Set<string>();

  constructor(
    private readonly host: Host,
    private readonly disk: Disk,
    private readonly files: UserFiles,
  ) {
    this.contents = new Contents(host, disk);
    for (const folder of files.all)
      folder.onDestroy = (path, bytes, replacement) => this.judgeDestroyed(folder, path, bytes, replacement);
  }

  report(fault: string): void {
    this.fault ??= fault;
  }

  edited(place: string): void {
    this.touched.add(place);
  }

  /** The whole, unsaved versions that only this row has, but for those that a site has itself let go of. */
  onlyCopies(row: string): Version[] {
    const others = new Set(this.held.filter((one) => one.row !== row).map(({ version }) => version));
    return this.held.flatMap(({ row: its, url, isSite, version }) =>
      its === row &&
      version &&
      !(isSite && this.host.siteLacked(url)) &&
      !others.has(version) &&
      !this.everSaved.has(version)
        ? version
        : [],
    );
  }

  /** Invariant 1, for storage: compares it with how it was at the last call. */
  judgeStorage(): void {
    for (const version of this.onDisk()) this.everSaved.add(version);
    const now = this.contents.holdings();
    for (const was of this.held) {
      const { row, url, version, isSite } = was;
      if (!version || this.everSaved.has(version) || !(isSite || isFinished(was))) continue;
      const successors = now.filter((one) => one.row === row && one.url === url).map((one) => one.version);
      if (successors.includes(version)) continue;
      if (
        this.said.discards.some(
          (said) => said.row === row && (said.url ?? url) === url && (said.version ?? version) === version,
        )
      )
        continue;
      // A pasted link or a refresh asks for the host's current version, so the row may leave an outdated one to
      // another row. No stored byte goes by that.
      const wantsCurrent = row === ownRow(url) || (this.said.refreshed.has(row) && successors.length > 0);
      const isOutdated = wantsCurrent && this.host.current(url) !== version;
      if (isOutdated && now.some((one) => one.version === version)) continue;
      const isRefreshed = successors.some(Boolean) || this.host.siteLacked(url) || this.said.acceptsLoss;
      if (!(isSite && isRefreshed))
        this.report(`stored bytes were lost: ${row} no longer has ${named(version)}`);
    }
    this.held = now;
  }

  /** Invariant 1, for the disk. */
  private judgeDestroyed(
    folder: MemoryFolder,
    path: string,
    bytes: Uint8Array,
    replacement?: Uint8Array,
  ): void {
    const place = `${folder.name}/${path}`;
    if (replacement && [...this.said.replace].some((agreed) => place.endsWith(`/${agreed}`)))
      return void this.touched.add(place);
    if (isEdited(bytes)) return this.report(`an edited file was destroyed: ${place}`);
    const successors = replacement ? this.contents.versionsIn(replacement) : [];
    const inStorage = [...this.disk.downloads.keys()].flatMap((key) => this.contents.storedVersions(key));
    const held = this.contents.holdings().map(({ version }) => version);
    const elsewhere = [...this.onDisk(bytes), ...held, ...inStorage];
    for (const version of this.contents.versionsIn(bytes)) {
      const isSafe =
        folder === this.files.picked
          ? elsewhere.includes(version)
          : replacement
            ? successors.some(({ url }) => url === version.url) || this.said.acceptsLoss
            : this.said.gone.has(version.url);
      if (!isSafe) this.report(`a saved file was destroyed: ${place}, with ${named(version)}`);
    }
  }

  /** Invariant 2. */
  judgeRows(): void {
    this.judgeArchives();
    for (const holding of this.contents.holdings()) {
      const { row, url, version, download } = holding;
      if (holding.isSite && !version && this.disk.groups.get(row)?.status.state === 'complete')
        if (this.disk.memory.sites.addresses.get(row)?.get(url)?.copy?.download)
          this.report(`${row} is complete without the bytes of ${url}`);
      if (!download || !isFinished(holding)) continue;
      // A list that could not be read when it was added becomes a row, which may then fetch the list as a file.
      if (!this.host.files.includes(url)) {
        if (this.disk.fileOf(download.key).includes(HOLDING_WORDS))
          this.report(`a wrong file: ${row} holds the holding page`);
        continue;
      }
      const { status, savedAs = [], proof, sha256 } = download;
      const own = version ?? (status.state === 'saved' && sha256 ? this.host.versionWith(sha256) : undefined);
      if (own?.url !== url) {
        this.report(`a wrong file: ${row} says ${status.state} of bytes that ${url} never had`);
        continue;
      }
      const checksums = this.said.checksums.get(`${row} ${url}`);
      if (proof === 'verified' && checksums && !checksums.has(own.sha256))
        this.report(`a wrong file: ${row} says verified of ${named(own)}, which is not its checksum`);
      if (status.state !== 'saved') continue;
      const copies = savedAs.filter(({ group }) => (group ?? ownRow(url)) === row);
      if (copies.length === 0 && !version) this.report(`Saved is untrue: ${row} has no copy of ${url}`);
      for (const copy of copies) {
        const { place, bytes } = this.fileAt(copy.in, copy.path);
        if (!this.touched.has(place) && !(bytes && own.bytes.equals(bytes)))
          this.report(`Saved is untrue: ${place} lacks ${named(own)}, which ${row} says is there`);
      }
    }
  }

  private judgeArchives(): void {
    for (const job of this.disk.groups.values()) {
      if (job.kind !== 'archive' || job.status.state !== 'saved') continue;
      const { savedIn = '', selection } = job;
      const isThere = (place: string) => place.replace(/^Picked\//, '').startsWith(savedIn);
      if ([...this.touched].some(isThere)) continue;
      const there = this.files.all.flatMap(({ name, files }) =>
        [...files].flatMap(([path, { bytes }]) => (isThere(`${name}/${path}`) ? filesIn(bytes) : [])),
      );
      for (const { start, end } of selection.members)
        for (const member of this.said.members.get(selection.digest)!.slice(start, end))
          if (!there.some((bytes) => member.equals(bytes)))
            this.report(`Saved is untrue: ${savedIn} lacks a member that ${job.id} says is there`);
    }
  }

  /** Invariant 3. */
  judgeResults(csv: string): void {
    const lines = new Set(csv.split(/\r?\n/).map((line) => line.split(',')[0]!.replaceAll('"', '')));
    for (const [row, links] of this.said.links)
      for (const link of links)
        if (!lines.has(link)) this.report(`the results lack ${link}, of ${row}\n${csv}`);
  }

  /** Invariant 4: whatever has not ended names its cause. */
  judgeRest(): void {
    const { downloads, groups, memory } = this.disk;
    if (memory.records.removals.size > 0) this.report('not at rest: a removal never ended');
    for (const [id, { kind, tally }] of groups)
      if (kind === 'archive' && !tally.states.complete && !tally.states.blocked)
        this.report(`not at rest: ${id} has ${JSON.stringify(tally.states)}`);
    // A ZIP without a row of its own rests as paused once its job has the members.
    const wantedWhole = [...downloads].filter(([key, { listed }]) => listed || urlOf(key) !== ARCHIVE);
    for (const [id, { status }] of [...wantedWhole, ...groups]) {
      const asks = status.state === 'blocked' && status.problem.kind !== 'internal';
      if (!asks && status.state !== 'complete' && status.state !== 'saved')
        this.report(`not at rest: ${id} is ${JSON.stringify(status)}`);
    }
  }

  private fileAt(within: string | undefined, path: string): { place: string; bytes?: Uint8Array } {
    const { folders, picked } = this.files;
    const folder = folders.find(({ name }) => name === within);
    if (folder) return { place: `${within}/${path}`, bytes: folder.files.get(path)?.bytes };
    const bytes = picked.files.get(within ?? path)?.bytes;
    return {
      place: `${picked.name}/${within ?? path}`,
      bytes: within && bytes ? unzipped(bytes)?.get(path) : bytes,
    };
  }

  private onDisk(except?: Uint8Array): Version[] {
    const all = this.files.all.flatMap((folder) => [...folder.files.values()]);
    return all.flatMap(({ bytes }) => (bytes === except ? [] : this.contents.versionsIn(bytes)));
  }
}
