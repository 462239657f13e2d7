import {
  closeSync,
  constants,
  ftruncateSync,
  openSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { crc32 } from 'node:zlib';
import { MiB, type Bytes } from '../../lib/bytes';
import { Mutex } from '../../lib/waiting';
import { ProblemError } from '../../model/problem';
import { CONTROL_ENDING, controlText, type ChunkRow, type Control } from './control-file';
import { readAt, sync, writeAt } from './file-io';
import { attempt, isDiskFull, NO_LINK } from './places';
import { writeWhole } from './temporary';

/** A file up to this size is not synced, and waits in memory for a moment in the hope that it ends there. */
export const SMALL_FILE = MiB;

/** One download's bytes, each at its own offset in NAME.part. The file is made only when memory will not do. */
export class Part {
  /** Something is not yet in the control file. */
  isDirty = true;
  /** When the control file was last written, or else when the first bytes came. */
  notedAt = performance.now();
  /** Bytes written since the last `flush`. */
  unflushed = 0;
  /** The system tells of a failed write only once. */
  private hasFailed = false;
  private held?: Bytes;
  private creating?: Promise<void>;
  private fd?: number;
  private users = 0;
  private hasEnded = false;
  private readonly mutex = new Mutex();
  private readonly flushing = new Mutex();

  /** `create` makes an empty file with its control file, and gives its path. */
  constructor(
    private readonly create: () => string,
    private path?: string,
  ) {}

  /** Gives the chunk's check. */
  async write(start: number, bytes: Bytes): Promise<number> {
    if (!this.path && !this.held && start === 0 && bytes.length <= SMALL_FILE) {
      this.held = bytes.slice();
      return crc32(bytes);
    }
    await this.toDisk();
    return this.using(async (fd) => {
      const written = writeAt(fd, bytes, start);
      const crc = crc32(bytes);
      await written;
      this.unflushed += bytes.length;
      return crc;
    });
  }

  async read([start, length, crc]: ChunkRow, into?: Bytes): Promise<Bytes | undefined> {
    const room = into && into.length >= length ? into.subarray(0, length) : new Uint8Array(length);
    if (this.held && start === 0) return (room.set(this.held), room);
    const bytes = await this.using((fd) => readAt(fd, room, start)).catch(() => undefined);
    return bytes?.length === length && crc32(bytes) === crc ? bytes : undefined;
  }

  /** Writes the control file. Its chunks need not have reached the disk, since each is checked before it is believed. */
  note(control: () => Control): Promise<void> {
    return this.mutex.run(async () => {
      if (this.hasEnded) return;
      await this.toDisk();
      this.notedAt = performance.now();
      await writeWhole(this.path + CONTROL_ENDING, (fd) => {
        writeFileSync(fd, controlText(control()));
        return sync(fd);
      });
    });
  }

  /** Shows other runs that this one is alive, and closes a file that rests. */
  tend(): void {
    const now = new Date();
    if (this.path) attempt(() => utimesSync(this.path + CONTROL_ENDING, now, now));
    if (this.users === 0) this.close();
  }

  /** Sends what has been written to the disk now, which leaves less for the end, and less for a power cut to take. */
  async flush(): Promise<void> {
    this.unflushed = 0;
    await this.flushing.run(async () => {
      if (this.path && !this.hasEnded) await this.using(sync).catch(() => (this.hasFailed = true));
    });
  }

  /** Leaves it for a later run. On a full disk the last chunks give up their room to the control file. */
  async leave(control: Control): Promise<void> {
    try {
      await this.note(() => control).catch(async (error: unknown) => {
        if (!isDiskFull(error) || !this.path) throw error;
        const [start = 0, length = 0] = control.chunks.at(-1) ?? [];
        const chunks = control.chunks.filter((chunk) => chunk[0] + chunk[1] <= start + length - SMALL_FILE);
        const [last = 0, itsLength = 0] = chunks.at(-1) ?? [];
        await this.using(async (fd) => ftruncateSync(fd, last + itsLength));
        await this.note(() => ({ ...control, chunks }));
      });
    } finally {
      this.hasEnded = true;
      this.close();
    }
  }

  /** Gives the bytes their final name. True if they are known to have reached the disk first. */
  moveTo(target: string, size: number, modified?: Date): Promise<boolean> {
    return this.mutex.run(async () => {
      const { path, held } = this;
      if (!path) await writeWhole(target, (fd) => writeFileSync(fd, held ?? ''), modified);
      else {
        await this.toDisk();
        await this.using(async (fd) => {
          ftruncateSync(fd, size);
          if (size > SMALL_FILE) await sync(fd);
        });
        if (await this.flushing.run(async () => this.hasFailed))
          throw new ProblemError({ kind: 'storage-failed', detail: 'the disk refused a write' });
        this.close();
        if (modified) attempt(() => utimesSync(path, modified, modified));
        renameSync(path, target);
        rmSync(path + CONTROL_ENDING, { force: true });
      }
      this.hasEnded = true;
      return size > SMALL_FILE;
    });
  }

  delete(): Promise<void> {
    return this.mutex.run(async () => {
      if (this.path && !this.hasEnded) deletePart(this.path);
      this.hasEnded = true;
      if (this.users === 0) this.close();
    });
  }

  private toDisk(): Promise<void> {
    return (this.creating ??= (async () => {
      const { held } = this;
      this.path ??= this.create();
      if (held) await this.using((fd) => writeAt(fd, held, 0));
      this.held = undefined;
    })().catch((error: unknown) => {
      this.creating = undefined;
      throw error;
    }));
  }

  private async using<Result>(work: (fd: number) => Promise<Result>): Promise<Result> {
    this.fd ??= openSync(this.path ?? '', constants.O_RDWR | NO_LINK);
    this.users++;
    try {
      return await work(this.fd);
    } finally {
      if (--this.users === 0 && this.hasEnded) this.close();
    }
  }

  private close(): void {
    if (this.fd === undefined || this.users > 0) return;
    closeSync(this.fd);
    this.fd = undefined;
  }
}

export function deletePart(path: string): void {
  for (const file of [path, path + CONTROL_ENDING]) attempt(() => rmSync(file));
}
