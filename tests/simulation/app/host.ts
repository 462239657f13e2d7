import { cutAfter, dropped, honest, page, type Behaviour } from '../../servers/faults-behaviour';
import { sha256 } from '../../servers/files';
import { noise } from '../../servers/faults-content';
import type { Random } from '../random';
import { zipped } from './zipped';

export const HOST = 'docs.test';
export const SITE = `http://${HOST}/site/`;
/** Served with index pages. The site's pages and the Metalinks lead to the same files. */
export const LISTING = `${SITE}files/`;
export const METALINKS = [`http://${HOST}/current.meta4`, `http://${HOST}/stale.meta4`] as const;
/** Holds the files as they are now. */
export const ARCHIVE = `http://${HOST}/set.zip`;
export const HOLDING_WORDS = 'Down for maintenance';

const FILES = ['a.dat', 'b.dat', 'c.dat', 'one/d.dat', 'one/e.dat', 'two/f.dat'].map(
  (path) => LISTING + path,
);
const PAGES = ['', 'intro.html', 'guide.html', 'news.html', 'faq.html'].map((path) => SITE + path);
const FOLDERS = [`${LISTING}one/`, `${LISTING}two/`];
/** A site leaves a file of more than a mebibyte to the queue, where other rows can share it. */
const LARGE = 2 ** 20 + 1;

/** Keeps an archive's files out of the end that a listing fetches. */
const PADDING = noise(150_000);

/** One version of a file or page. */
export interface Version {
  url: string;
  number: number;
  bytes: Buffer;
  sha256: string;
}

/** One host whose files and pages change, and which fails in part. It remembers all that it ever served. */
export class Host {
  readonly files = FILES;
  /** What the archive has held, by the name of a member that only that edition has. */
  readonly editions = new Map<string, Map<string, Buffer>>();
  private readonly history = new Map<string, Version[]>();
  private readonly byHash = new Map<string, Version>();
  private readonly absent = new Set<string>();
  private readonly everAbsent = new Set<string>();
  private readonly faults = new Map<string, Behaviour>();
  private outage?: Behaviour;
  private stale: Version[];

  constructor(private readonly random: Random) {
    const large = random.chance(0.2) ? FILES[0] : undefined;
    for (const url of [...FILES, ...PAGES])
      this.publish(url, url === large ? LARGE : random.int(300, 12_000));
    this.stale = this.present();
  }

  get versions(): Version[] {
    return [...this.byHash.values()];
  }

  current(url: string): Version {
    return this.history.get(url)!.at(-1)!;
  }

  /** An export adjusts a page's links, so a page is known by the mark in its text. */
  versionOf(bytes: Uint8Array): Version | undefined {
    const head = Buffer.from(bytes.subarray(0, 200)).toString('latin1');
    const [, index, number] = /<title>Page (\d+), version (\d+)</.exec(head) ?? [];
    if (index) return this.history.get(PAGES[Number(index)]!)![Number(number)];
    return this.byHash.get(sha256(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)));
  }

  versionWith(hash: string): Version | undefined {
    return this.byHash.get(hash);
  }

  /** Whether the site has at some time really lacked the address, or the page that links to it. */
  siteLacked(url: string): boolean {
    return this.everAbsent.has(url) || (FILES.includes(url) && this.everAbsent.has(pageLinkingTo(url)));
  }

  /** Changes something, and says what. */
  change(): string {
    const { random } = this;
    const url = random.pick(random.chance(0.75) ? FILES : PAGES.slice(1));
    if (this.absent.delete(url)) return `brings back ${url}`;
    if (random.chance(0.4)) {
      this.absent.add(url);
      this.everAbsent.add(url);
      return `drops ${url}`;
    }
    if (random.chance(0.3)) this.stale = this.present();
    const { length } = this.current(url).bytes;
    return `publishes version ${this.publish(url, length + random.pick([0, random.int(1, 500)])).number} of ${url}`;
  }

  /**
   * Begins a fault, and says which. A holding page never begins in the middle of a crawl: in place of a single page,
   * nothing tells it from a new version.
   */
  fail(isCrawled: boolean): string {
    const { random } = this;
    const kind = random.pick(['holding', 'holding', 'outage', 'folder', 'folder', 'page', 'file', 'cuts']);
    if (kind === 'holding' && !isCrawled) {
      this.outage = () => page(200, HOLDING_WORDS);
      return 'shows a holding page at every address';
    }
    if (kind === 'outage' || kind === 'holding') {
      this.outage = random.pick([dropped, () => page(503)]);
      return 'is down';
    }
    const url = random.pick(kind === 'folder' ? FOLDERS : kind === 'page' ? PAGES : FILES);
    if (kind === 'cuts') {
      this.faults.set(url, (asked) => cutAfter(this.whole(url)(asked), this.current(url).bytes.length / 3));
      return `cuts replies of ${url}`;
    }
    const status = random.pick(kind === 'folder' ? [403, 403, 503, 200] : [403, 500, 503]);
    this.faults.set(url, () => page(status, status === 200 ? 'Checking your browser' : undefined));
    return `answers ${status} at ${url}`;
  }

  recover(): void {
    this.outage = undefined;
    this.faults.clear();
  }

  readonly serve: Behaviour = (asked) => {
    const url = `http://${HOST}${asked.path}`;
    if (!['GET', 'HEAD'].includes(asked.method)) return (this.outage ?? (() => page(405)))(asked);
    return (this.outage ?? this.faults.get(url) ?? this.whole(url))(asked);
  };

  /** The files that the listing or a Metalink really has now. */
  listedIn(link: string): Version[] {
    return link === METALINKS[1] ? this.stale : this.present();
  }

  private whole(url: string): Behaviour {
    if (METALINKS.some((link) => link === url))
      return text(metalinkOf(this.listedIn(url)), 'application/xml');
    if (url === LISTING || FOLDERS.includes(url)) return text(this.indexOf(url), 'text/html');
    if (url === ARCHIVE) return this.archive();
    if (!this.history.has(url) || this.absent.has(url)) return () => page(404);
    const { bytes, number } = this.current(url);
    return honest(bytes, {
      etag: `"${this.current(url).sha256.slice(0, 12)}"`,
      'last-modified': new Date(Date.UTC(2020, 0, 1 + number)).toUTCString(),
      ...(PAGES.includes(url) && { 'content-type': 'text/html' }),
    });
  }

  private archive(): Behaviour {
    const present = this.present();
    const name = sha256(present.map((version) => version.sha256).join()).slice(0, 12);
    const files = new Map(present.map(({ url, bytes }) => [url.slice(LISTING.length), bytes]));
    this.editions.set(name, files.set(name, PADDING));
    return honest(zipped(files), { etag: `"${name}"`, 'last-modified': undefined });
  }

  private present(): Version[] {
    return FILES.filter((url) => !this.absent.has(url)).map((url) => this.current(url));
  }

  private indexOf(folder: string): string {
    const below = [...FOLDERS, ...this.present().map(({ url }) => url)]
      .filter((url) => url.startsWith(folder))
      .map((url) => url.slice(folder.length))
      .filter((name) => /^[^/]+\/?$/.test(name));
    const links = ['../', ...below].map((name) => `<a href="${name}">${name}</a>`);
    return `<!DOCTYPE html><html><head><title>Index of ${new URL(folder).pathname}</title></head><body><pre>${links.join('\n')}</pre></body></html>`;
  }

  publish(url: string, size: number): Version {
    const versions = this.history.get(url) ?? [];
    const number = versions.length;
    const bytes = PAGES.includes(url) ? pageOf(PAGES.indexOf(url), number) : this.noise(size);
    const version = { url, number, bytes, sha256: sha256(bytes) };
    this.history.set(url, [...versions, version]);
    this.byHash.set(version.sha256, version);
    return version;
  }

  private noise(size: number): Buffer {
    const words = Uint32Array.from({ length: Math.min(size, 1021) }, () => this.random.int(0, 2 ** 32));
    // A leading zero keeps it from passing for text or for a known format.
    return Buffer.alloc(size, Buffer.from(words.buffer)).fill(0, 0, 1).fill(0xa7, 1, 4);
  }
}

function text(body: string, type: string): Behaviour {
  return honest(Buffer.from(body), { 'content-type': type, etag: undefined, 'last-modified': undefined });
}

const pageLinkingTo = (file: string): string => PAGES[1 + (FILES.indexOf(file) % (PAGES.length - 1))]!;

/** The start leads to every page, and each of those to some files, which are out of reach while it fails. */
function pageOf(index: number, number: number): Buffer {
  const targets =
    index === 0 ? PAGES.slice(1) : [SITE, ...FILES.filter((url) => pageLinkingTo(url) === PAGES[index])];
  const links = targets.map((url) => `<a href="${new URL(url).pathname}">more</a>`);
  return Buffer.from(
    `<!DOCTYPE html><html><head><title>Page ${index}, version ${number}</title></head><body>${links.join(' ')}</body></html>`,
  );
}

function metalinkOf(files: Version[]): string {
  const entries = files.map(
    ({ url, bytes, sha256 }) =>
      `<file name="${url.slice(LISTING.length)}"><size>${bytes.length}</size><hash type="sha-256">${sha256}</hash><url>${url}</url></file>`,
  );
  return `<?xml version="1.0"?><metalink xmlns="urn:ietf:params:xml:ns:metalink">${entries.join('')}</metalink>`;
}
