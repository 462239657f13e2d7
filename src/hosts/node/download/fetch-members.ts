// Picks files out of a remote ZIP. The archive stays a paused download, of which only the asked ranges are fetched.
import { archiveCommands } from '../../../app/archives/commands';
import type { Context } from '../../../app/family';
import { missingIn, readBytes } from '../../../engine/read/read';
import { lackingOf } from '../../../engine/stored/wanted';
import { fileNameOf, splitExtension } from '../../../formats/files/file-name';
import { safePath } from '../../../formats/files/paths';
import { listArchive } from '../../../jobs/archive/listing';
import { entriesOf } from '../../../jobs/entries/entries';
import { childController } from '../../../lib/abort';
import { isUsers } from '../../../model/checksum';
import { checksumOf, givenPathOf, pathOf, type Download, type Proof } from '../../../model/download';
import { canLookInside, type ArchiveListing, type ArchiveMember } from '../../../model/jobs/archive';
import { isUnreadPlaylist } from '../../../model/jobs/video';
import { keyOf } from '../../../model/link';
import { ChangedError } from '../../../model/read-errors';
import { resultIfCurrent } from './current';
import { finish, follow, start, STARTS_OVER, waitForOtherRun } from './fetch-file';
import { checkWay, placeMade } from './place';
import type { Plan } from './plan';
import { prune } from './prune';
import {
  Failed,
  failedBy,
  identityWithin,
  listedAs,
  picksFiles,
  placeOf,
  sendTo,
  type Run,
  type Wanted,
} from './run';
import type { FileResult } from './types';

const ZIP_MARKS = { opening: 'PK\x03\x04', ending: 'PK\x05\x06' };
/** Of the record that ends a ZIP without a comment. */
const ENDING_BYTES = 22;

/** Undefined where the link turns out to be no ZIP. Rejects only when the run is aborted. */
export async function fetchMembers(
  run: Run,
  plan: Plan,
  given: Wanted,
  mayStartOver = run.options.startOver,
): Promise<FileResult[] | undefined> {
  const { parts, service } = run;
  // What has arrived of the whole archive is used, and stays. Bytes that were fetched only for members go with them.
  const hasWhole = parts.earlier.find(given.path, given.identity) !== undefined;
  const wanted = hasWhole ? given : { ...given, identity: identityWithin(given.identity, 'members') };
  let picking: Picking | undefined;
  try {
    while (!picking) {
      await waitForOtherRun(run, wanted);
      const { key } = await start(run, wanted, true);
      if (key !== undefined) picking = new Picking(run, plan, wanted, key);
    }
    const results = await picking.results();
    await picking.end(hasWhole || picking.isUnwritten);
    return results;
  } catch (error) {
    run.signal.throwIfAborted();
    const failed = failedBy(error);
    const startsOver = mayStartOver && STARTS_OVER.some((kind) => kind === failed.failure?.kind);
    const [download] = await service.engine.downloads(picking ? [picking.key] : []);
    const kept = await picking?.end(!startsOver && (hasWhole || picking.hasPicked));
    if (startsOver) return fetchMembers(run, plan, given, false);
    return [
      { ...placeOf(run, given, download ? safePath(givenPathOf(download)) : given.path), ...failed, kept },
    ];
  }
}

interface Picked {
  wanted: Wanted;
  member: ArchiveMember;
  madeFrom: string;
}

class Picking {
  /** More than the directory may have been fetched. */
  hasPicked = false;
  /** A member has arrived, and the folder has refused it. */
  isUnwritten = false;
  private readonly groups: string[] = [];

  constructor(
    private readonly run: Run,
    private readonly plan: Plan,
    private readonly wanted: Wanted,
    readonly key: string,
  ) {
    run.identities.set(key, wanted.identity);
  }

  async results(): Promise<FileResult[] | undefined> {
    const { run, wanted, key } = this;
    let download = await this.opening();
    const names = [download.name, fileNameOf(wanted.file.url)];
    const isNamedSo = names.some((name) => canLookInside({ ...download, name }));
    if (!isNamedSo && !(picksFiles(run.options) && (await this.showsAsZip(download))))
      return run.options.list
        ? [listedAs(run, wanted, safePath(pathOf(download)), download.total)]
        : undefined;
    // A checksum is of the whole archive.
    if (isUsers(checksumOf(download)) && !run.options.list) {
      this.hasPicked = true;
      await run.service.commands.resume({ targets: { keys: [key] } });
      download = present(await finish(run, wanted, key, false));
    }
    return this.take(await this.listing(download), download.proof === 'verified' ? 'verified' : 'consistent');
  }

  /** Gives how many bytes it has left for a later run. */
  async end(keeps: boolean): Promise<number | undefined> {
    const { run, key, groups } = this;
    await run.service.commands.pause({ targets: { keys: [key], groups } });
    const kept = keeps ? await run.parts.leave(key) : undefined;
    await run.service.commands.remove({ targets: { groups } });
    await run.remove(key);
    return kept;
  }

  /** The download, once the server has said what it is. */
  private async opening(): Promise<Download> {
    const { run, wanted, key } = this;
    const { commands, engine } = run.service;
    if (present((await engine.downloads([key]))[0]).version) {
      this.hasPicked = true;
      // An earlier run may have left every byte that is needed, and no request would then show a newer version.
      const [answer] = await run.patiently(wanted.file.url, commands.askHost({ keys: [key] }));
      if (answer === 'changed') throw new Failed({ kind: 'changed', evidence: 'tag' });
    }
    await commands.askRanges({ key, by: 'opening', ranges: [{ start: 0, end: 1 }] });
    const download = await this.until((now) => now.stored.length > 0 || isUnreadPlaylist(now));
    await commands.askRanges({ key, by: 'opening', ranges: [] });
    return download;
  }

  /** One that unpacks itself begins as a program. */
  private async showsAsZip({ total = 0 }: Download): Promise<boolean> {
    if (total < ENDING_BYTES) return false;
    return (await this.hasAt(0, ZIP_MARKS.opening)) || this.hasAt(total - ENDING_BYTES, ZIP_MARKS.ending);
  }

  private async hasAt(start: number, mark: string): Promise<boolean> {
    const { run, key } = this;
    const range = { start, end: start + mark.length };
    await run.service.commands.askRanges({ key, by: 'opening', ranges: [range] });
    const download = await this.until((now) => missingIn(now, range).length === 0 || isUnreadPlaylist(now));
    await run.service.commands.askRanges({ key, by: 'opening', ranges: [] });
    if (missingIn(download, range).length > 0) return false;
    return String.fromCharCode(...(await readBytes(run.storage, download, range))) === mark;
  }

  private async until(isEnough: (download: Download) => boolean): Promise<Download> {
    const download = present(await follow(this.run, this.wanted.file, this.key, isEnough));
    const { problem } = download.status;
    if (problem && !isEnough(download)) throw new Failed(problem);
    return download;
  }

  private async listing(download: Download): Promise<ArchiveListing> {
    const { run, key } = this;
    const { storage, watcher, service } = run;
    const over = childController(run.signal);
    const followed = this.until(() => over.signal.aborted).catch((error: unknown) => over.abort(error));
    try {
      return await listArchive(
        {
          ...{ storage, signal: over.signal },
          ask: (ranges) => service.commands.askRanges({ key, by: 'directory', ranges }),
          onChange: (_key, listener) => watcher.listen(key, listener),
        },
        download,
      );
    } finally {
      over.abort();
      watcher.end(key);
      await followed;
    }
  }

  private async take(listing: ArchiveListing, proof: Proof): Promise<FileResult[]> {
    const { run, plan } = this;
    const { file, path, identity } = this.wanted;
    const address = keyOf(file.url);
    const members = new Map(listing.members.map((member) => [`${address}#${member.index}`, member]));
    const place = run.options.out ? file : { folder: path.replace(/\/?[^/]*$/, '') || undefined };
    plan.release(this.wanted);
    const taken = await plan.collection(
      { ...place, url: address, checksum: undefined, mirrors: undefined },
      {
        id: `archive ${identity.link}`,
        name: splitExtension(listing.name)[0],
        files: [...members].map(([url, { path, ownPath, size }]) => ({ url, path, ownPath, size })),
        leftOut: listing.leftOut.map(({ path, reason }) => ({ path, reason: `it ${reason}` })),
      },
    );
    const results = plan.leftOut(file, taken.listed, true);
    if (run.options.list) {
      // The list is whole, and only says what a pick would be refused.
      for (const { cause = '' } of results) run.note(cause);
      return taken.wanted.map((wanted) => listedAs(run, wanted));
    }

    const picked: Picked[] = [];
    for (const wanted of taken.wanted) {
      const member = members.get(wanted.file.url)!;
      const madeFrom = `${member.crc} ${member.size}`;
      const result = await this.resultOf(wanted, async () => {
        const current = await resultIfCurrent(run, wanted, madeFrom);
        if (!current) await checkWay(run, wanted, wanted.path, (size) => size === member.size);
        return current;
      });
      if (result) results.push(result);
      else picked.push({ wanted, member, madeFrom });
    }
    const unpacked = picked.length > 0 ? await this.unpack(listing, picked, proof) : [];
    await prune(run, taken);
    return results.concat(unpacked);
  }

  private async unpack(listing: ArchiveListing, picked: Picked[], proof: Proof): Promise<FileResult[]> {
    const { run } = this;
    const { storage } = run;
    const context = { storage, send: sendTo(run), emit: () => undefined } as Partial<Context>;
    const id = await archiveCommands(context as Context).pickMembers({
      listing,
      picked: picked.map(({ member }) => member),
    });
    this.groups.push(id);
    this.hasPicked = true;
    await this.until((now) => lackingOf(now).length === 0);

    const job = present((await storage.groups()).find((group) => group.id === id));
    const byPath = new Map(picked.map((one) => [one.member.path, one]));
    const results: FileResult[] = [];
    for await (const entry of (await entriesOf(storage, job)).entries) {
      const { wanted, member, madeFrom } = byPath.get(entry.path)!;
      const marks = { modified: new Date(member.modified), executable: member.executable };
      const result = await this.resultOf(wanted, () =>
        placeMade(run, wanted, { ...entry, ...marks, path: wanted.path }, { proof, madeFrom }),
      );
      this.isUnwritten ||= result.failure?.kind === 'folder' || result.failure?.kind === 'in-the-way';
      results.push(result);
    }
    return results;
  }

  /** One member's failure does not cost the others. */
  private resultOf<Result>(wanted: Wanted, work: () => Promise<Result>): Promise<Result | FileResult> {
    return work().catch((error: unknown) => {
      this.run.signal.throwIfAborted();
      return { ...placeOf(this.run, wanted, wanted.path), ...failedBy(error) };
    });
  }
}

function present<Thing>(thing: Thing | undefined): Thing {
  if (thing === undefined) throw new ChangedError();
  return thing;
}
