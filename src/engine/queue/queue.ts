import { needsEngine, type Download } from '../../model/download';
import { hostOf } from '../../model/link';
import { awaitsName } from '../../model/when-done';
import type { Clock } from '../../lib/waiting';
import { isForced } from '../stored/wanted';

export function byOrder(a: Download, b: Download): number {
  return a.order - b.order || (a.rank ?? 0) - (b.rank ?? 0);
}

interface Line {
  name: string;
  /** A lower bound on the order of its downloads. This one may have left the line since. */
  earliest: Download;
  downloads: Map<string, Download>;
  last?: Download;
  sorted: boolean;
}

/** The downloads that need the engine, in one line for each host, so that no host's line holds up another's. */
export class Queue {
  /** Those that the user said to start now, and those that wait for room. */
  readonly forced = new Set<string>();
  readonly withoutRoom = new Set<string>();
  /** Those whose save cannot begin until the server has named them. */
  readonly unnamed = new Set<string>();
  private lines = new Map<string, Line>();
  private lastLine?: Line;
  private linesSorted = true;
  private readonly lineOf = new Map<string, string>();
  /** When each wait ends, on the monotonic clock. */
  private readonly waits = new Map<string, number>();

  constructor(private readonly clock: Clock) {}

  isWaiting(key: string): boolean {
    return (this.waits.get(key) ?? 0) > this.clock.now();
  }

  /** A wait of no length ends one that is running. */
  wait(key: string, ms: number): void {
    if (this.lineOf.has(key)) this.waits.set(key, this.clock.now() + ms);
  }

  get size(): number {
    return this.lineOf.size;
  }

  get(key: string): Download | undefined {
    return this.lines.get(this.lineOf.get(key) ?? '')?.downloads.get(key);
  }

  set(download: Download): void {
    const { key } = download;
    if (!needsEngine(download)) return this.delete(key);
    const old = this.get(key);
    const name = old && sameLinks(old, download) ? (this.lineOf.get(key) ?? '') : lineNameOf(download);
    if (name !== this.lineOf.get(key)) this.delete(key);
    const line = this.lines.get(name) ?? this.openLine(name, download);
    if (byOrder(download, line.earliest) < 0) {
      line.earliest = download;
      this.linesSorted = false;
    }
    if (line.downloads.has(key)) line.sorted &&= !old || byOrder(old, download) === 0;
    else if (line.last && byOrder(line.last, download) > 0) line.sorted = false;
    else line.last = download;
    line.downloads.set(key, download);
    this.lineOf.set(key, name);
    const { status } = download;
    if (status.retryAt === undefined) {
      if (old?.status.retryAt !== undefined) this.waits.delete(key);
    } else if (status.retryAt !== old?.status.retryAt)
      this.wait(key, Math.min(status.waitMs ?? 0, status.retryAt - this.clock.date()));
    this.forced[isForced(download) ? 'add' : 'delete'](key);
    this.unnamed[awaitsName(download) ? 'add' : 'delete'](key);
    this.withoutRoom[status.problem?.kind === 'storage-full' ? 'add' : 'delete'](key);
  }

  delete(key: string): void {
    const name = this.lineOf.get(key) ?? '';
    const line = this.lines.get(name);
    line?.downloads.delete(key);
    if (!line?.downloads.size) this.lines.delete(name);
    for (const index of [this.lineOf, this.waits, this.forced, this.withoutRoom, this.unnamed])
      index.delete(key);
  }

  all(): Download[] {
    return [...this.lines.values()].flatMap(({ downloads }) => [...downloads.values()]);
  }

  /** The lines by their `earliest`, each with its downloads in order. */
  *eachLine(): Generator<Readonly<Line>> {
    if (!this.linesSorted) {
      const sorted = [...this.lines.values()].sort((a, b) => byOrder(a.earliest, b.earliest));
      this.lines = new Map(sorted.map((line) => [line.name, line]));
      this.lastLine = sorted.at(-1);
      this.linesSorted = true;
    }
    for (const line of this.lines.values()) {
      if (!line.sorted) {
        const sorted = [...line.downloads.values()].sort(byOrder);
        line.downloads = new Map(sorted.map((download) => [download.key, download]));
        line.last = sorted.at(-1);
        line.sorted = true;
      }
      yield line;
    }
  }

  lineName(key: string): string | undefined {
    return this.lineOf.get(key);
  }

  private openLine(name: string, earliest: Download): Line {
    const line = { name, earliest, downloads: new Map<string, Download>(), sorted: true };
    if (this.lastLine && byOrder(earliest, this.lastLine.earliest) < 0) this.linesSorted = false;
    this.lines.set(name, (this.lastLine = line));
    return line;
  }
}

export function linksOf({ sources }: Download): string[] {
  return sources.filter(({ replaced }) => !replaced).map(({ url }) => url);
}

function lineNameOf(download: Download): string {
  return linksOf(download).map(hostOf).join();
}

function sameLinks(a: Download, b: Download): boolean {
  return a.sources.length === b.sources.length;
}
