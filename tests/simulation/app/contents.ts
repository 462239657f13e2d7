// What storage and the disk really hold, read from their tables and bytes with none of the product's code.
import type { Download } from '../../../src/model/download';
import type { Disk } from '../memory-store';
import { ARCHIVE, type Host, type Version } from './host';

/** One row's claim on one address. */
export interface Holding {
  /** A job's id, or `ownRow(url)`. */
  row: string;
  url: string;
  isSite: boolean;
  /** What is stored of it, where that is a whole version. */
  version?: Version;
  download?: Download;
}

export const urlOf = (key: string): string => key.replace(/#.*/, '');
export const ownRow = (key: string): string => `the row of ${urlOf(key)}`;

/** The files in an uncompressed ZIP, by its central directory. */
export function unzipped(bytes: Uint8Array): Map<string, Uint8Array> | undefined {
  const zip = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (zip.length < 22 || zip.readUInt32LE(zip.length - 22) !== 0x06054b50) return undefined;
  const files = new Map<string, Uint8Array>();
  for (let at = zip.readUInt32LE(zip.length - 6); zip.readUInt32LE(at) === 0x02014b50;) {
    const [name, header] = [zip.readUInt16LE(at + 28), zip.readUInt32LE(at + 42)];
    const start = header + 30 + zip.readUInt16LE(header + 26) + zip.readUInt16LE(header + 28);
    files.set(
      zip.toString('utf8', at + 46, at + 46 + name),
      zip.subarray(start, start + zip.readUInt32LE(at + 20)),
    );
    at += 46 + name + zip.readUInt16LE(at + 30) + zip.readUInt16LE(at + 32);
  }
  return files;
}

export const filesIn = (bytes: Uint8Array): Uint8Array[] => [...(unzipped(bytes)?.values() ?? [bytes])];

export class Contents {
  private readonly known = new WeakMap<object, Version[]>();

  constructor(
    private readonly host: Host,
    private readonly disk: Disk,
  ) {}

  /** Of a file on disk, which may be a ZIP. */
  versionsIn(bytes: Uint8Array): Version[] {
    return this.once(bytes, () => filesIn(bytes));
  }

  storedVersion(key: string): Version | undefined {
    return urlOf(key) === ARCHIVE ? undefined : this.storedVersions(key)[0];
  }

  /** Of a whole download, which may be a ZIP. */
  storedVersions(key: string): Version[] {
    const chunks = this.disk.chunksOf(key);
    const length = chunks.reduce((sum, { bytes }) => sum + bytes.length, 0);
    if (length !== this.disk.downloads.get(key)?.total) return [];
    return this.once(chunks, () => filesIn(Buffer.concat(chunks.map(({ bytes }) => bytes))));
  }

  holdings(): Holding[] {
    const { downloads, groups, members, memory } = this.disk;
    const held = (row: string, key: string): Holding => ({
      row,
      url: urlOf(key),
      isSite: false,
      version: this.storedVersion(key),
      download: downloads.get(key),
    });
    const ofSites = [...memory.sites.addresses]
      .filter(([row]) => groups.has(row))
      .flatMap(([row, addresses]) =>
        [...addresses.values()].flatMap(({ url, copy, replaced }) =>
          [copy, replaced].flatMap((one): Holding[] => {
            if (!one) return [];
            const body = memory.sites.bodies.get(url)?.get(one.sha256)?.();
            const version = one.download
              ? this.storedVersion(one.download)
              : body && this.versionsIn(body)[0];
            return [
              { row, url, isSite: true, version: version?.sha256 === one.sha256 ? version : undefined },
            ];
          }),
        ),
      );
    return [
      ...[...downloads.values()].filter(({ listed }) => listed).map(({ key }) => held(ownRow(key), key)),
      ...members
        .filter(({ group }) => groups.get(group)?.kind === 'collection')
        .map(({ group, key }) => held(group, key)),
      ...ofSites,
    ];
  }

  private once(identity: object, files: () => Uint8Array[]): Version[] {
    if (!this.known.has(identity))
      this.known.set(
        identity,
        files().flatMap((file) => this.host.versionOf(file) ?? []),
      );
    return this.known.get(identity)!;
  }
}
