// `.keepbytes` is the record of what was written in a folder: a line of JSON for each change, of which the last counts.
// Runs only append to it, so several can share it, and a line that a crash has torn is passed over.
import { closeSync, constants, fstatSync, openSync, readSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { folded } from '../../lib/folded';
import type { Proof } from '../../model/download';
import { memoryWritten } from '../memory/written';
import type { Written, WrittenFile } from '../written';
import type { Facts } from './control-file';
import { attempt, NO_LINK } from './places';
import { writeWhole } from './temporary';

const FORMAT = 1;
/** The file is rewritten once it has this many lines for each record. */
const MOST_LINES_EACH = 6;

/** What was known of a file's bytes when it was last seen. */
export interface Origin {
  /** As in `Identity`. */
  link: string;
  /** A digest of the collection that listed it. */
  collection?: string;
  proof: Proof;
  sha256?: string;
  /** The checksum that it matched. */
  checksum?: string;
  /** Its `changed` time, where the bytes had reached the disk by then. Without it, only reading shows what it holds. */
  synced?: number;
  /** Present where the server's validator vouched for the bytes. */
  server?: Pick<Facts, 'version'> & { resource?: string };
  /** For a video or a ZIP's member: names the version of what it was made from. */
  madeFrom?: string;
}

export interface DiskRecord extends WrittenFile {
  origin?: Origin;
}

export class DiskWritten implements Written {
  private readonly byPath = new Map<string, DiskRecord[]>();
  private readonly byJob = new Map<string | undefined, Set<DiskRecord>>();
  private readonly path: string;
  private readonly unwritten = new Map<string, DiskRecord>();
  private read = { inode: 0, bytes: 0 };
  private lines = 0;
  private marking?: Promise<void>;

  /** A command names its own subfolder and picks anew, so these last for one run. */
  private readonly passing = memoryWritten();
  readonly subfolder = this.passing.subfolder;
  readonly picks = this.passing.picks;
  readonly putPicks = this.passing.putPicks;

  constructor(root: string) {
    this.path = join(root, '.keepbytes');
    this.catchUp();
  }

  async at(path: string): Promise<DiskRecord[]> {
    return this.byPath.get(folded(path)) ?? [];
  }

  async ofJob(job: string): Promise<DiskRecord[]> {
    return [...(this.byJob.get(job) ?? [])];
  }

  all(): DiskRecord[] {
    return [...this.byPath.values()].flat();
  }

  /** A mark that a write has begun is in the file once this resolves, with the others of its turn. The rest waits for a mark, or for `flush`. */
  async put(record: DiskRecord): Promise<void> {
    this.apply(record);
    this.unwritten.set(`${record.job} ${record.path}`, record);
    if (!record.begun) return;
    await (this.marking ??= setImmediate().then(() => {
      this.marking = undefined;
      this.flush();
    }));
  }

  delete({ path, job }: WrittenFile): Promise<void> {
    return this.put({ path, job });
  }

  /** Where it cannot be written, the files only cease to count as ours. */
  flush(): void {
    if (this.unwritten.size === 0) return;
    const text = textOf([...this.unwritten.values()]);
    this.lines += this.unwritten.size;
    this.withFile(constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT, (fd) => {
      writeFileSync(fd, text);
      this.unwritten.clear();
    });
  }

  /** Reads what has been added since, by this run or another. */
  catchUp(): void {
    this.flush();
    this.withFile(constants.O_RDONLY, (fd) => {
      const { ino: inode, size } = fstatSync(fd);
      const from = inode === this.read.inode ? Math.min(size, this.read.bytes) : 0;
      const bytes = Buffer.allocUnsafe(size - from);
      const whole = bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, from)).lastIndexOf('\n') + 1;
      this.read = { inode, bytes: from + whole };
      for (const line of bytes.toString('utf8', 0, whole).split('\n')) {
        const record = line && recordIn(line);
        if (record) this.apply(record);
        if (record && from === 0) this.lines++;
      }
    });
  }

  async close(): Promise<void> {
    this.flush();
    if (this.lines <= MOST_LINES_EACH * this.byPath.size + 100) return;
    this.catchUp();
    await writeWhole(this.path, (fd) => writeFileSync(fd, textOf(this.all()), { flush: true })).catch(
      () => undefined,
    );
  }

  private apply(record: DiskRecord): void {
    const place = folded(record.path);
    const there = this.byPath.get(place) ?? [];
    const old = there.find(({ path, job }) => path === record.path && job === record.job);
    const added = record.seen || record.begun ? [record] : [];
    // There is a list and a set for each file. One that has grown or shrunk keeps spare room, so they are made anew.
    const kept = there.filter((other) => other !== old).concat(added);
    const ofJob = this.byJob.get(record.job);
    if (old && ofJob?.size !== 1) ofJob?.delete(old);
    if (!ofJob || (old && ofJob.has(old))) this.byJob.set(record.job, new Set(added));
    else for (const one of added) ofJob.add(one);
    if (kept.length > 0) this.byPath.set(place, kept);
    else this.byPath.delete(place);
  }

  private withFile(flags: number, work: (fd: number) => void): void {
    const fd = attempt(() => openSync(this.path, flags | NO_LINK));
    if (fd === undefined) return;
    attempt(() => work(fd));
    closeSync(fd);
  }
}

/** It starts on a line of its own, whatever a crash has left. */
function textOf(records: readonly DiskRecord[]): string {
  return `\n${records.map((record) => JSON.stringify([FORMAT, record])).join('\n')}\n`;
}

function recordIn(line: string): DiskRecord | undefined {
  try {
    const [format, record] = JSON.parse(line) as [number, DiskRecord];
    return format === FORMAT && typeof record.path === 'string' ? record : undefined;
  } catch {
    return undefined;
  }
}
