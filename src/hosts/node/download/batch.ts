import { isPageName } from '../../../formats/files/body-kind';
import { knownKindOf } from '../../../formats/files/file-kinds';
import { fileNameOf } from '../../../formats/files/file-name';
import { awaitsName } from '../../../formats/files/file-place';
import { isZipName } from '../../../formats/files/signature';
import { unusable } from '../../../formats/unusable';
import { filesOfCourse } from '../../../formats/web/video-files';
import type { FileSpec } from '../../../model/download';
import { sourceFor } from '../../../model/jobs/found-video';
import type { Collection } from '../../../model/jobs/listing';
import { ProblemError } from '../../../model/problem';
import { fetchFile } from './fetch-file';
import { lookUp } from './look-up';
import { Plan } from './plan';
import { prune } from './prune';
import { failedBy, listedAs, picksFiles, shown, type Run, type Wanted } from './run';
import type { FileResult } from './types';

/** The engine holds this many files at most, however long the list is. */
const WINDOW = 256;
/** Files go to it in sets, since each command holds up its queue. */
const SET = 64;
const LOOK_UPS_AT_ONCE = 4;

/** Takes links to their results. */
export class Batch {
  readonly results: FileResult[] = [];
  /** The files that are known and have not ended. */
  pending = 0;
  private readonly plan: Plan;
  private running = 0;
  private readonly waiting: (() => void)[] = [];

  constructor(private readonly run: Run) {
    this.plan = new Plan(run);
  }

  end(result: FileResult): void {
    this.results.push(result);
    this.run.options.onResult?.(result);
  }

  /** `areUsers`: the user gave these links, and no page did. */
  async take(links: FileSpec[], areUsers = true): Promise<void> {
    const { service, options } = this.run;
    if (areUsers && options.videos) return settled(links.map((link) => this.course(link)));
    const unclear = new Set(await service.commands.needExpanding({ urls: links.map(({ url }) => url) }));
    const picksFromPage = (link: FileSpec): boolean =>
      areUsers && picksFiles(options) && isPageName(new URL(link.url).pathname);
    const lookedUp = links.flatMap((link, index) =>
      unclear.has(index) || picksFromPage(link) ? { link, asPage: !unclear.has(index) } : [],
    );
    const others = new Set(lookedUp.map(({ link }) => link));
    const plain = links.flatMap((link) =>
      others.has(link) ? [] : this.plan.file(link, areUsers && Boolean(link.name)),
    );
    const started = [this.fetchAll(plain, areUsers)];
    const lookUpRest = async (): Promise<void> => {
      for (let next; (next = lookedUp.shift());) {
        const { done } = await this.open(next.link, next.asPage, areUsers);
        started.push(done);
      }
    };
    started[0]?.catch(() => undefined);
    await settled(Array.from({ length: LOOK_UPS_AT_ONCE }, lookUpRest)).finally(() => settled(started));
  }

  /** Resolves once the link is looked up. */
  private async open(link: FileSpec, asPage: boolean, isUsers: boolean): Promise<{ done: Promise<void> }> {
    const listing = lookUp(this.run, link, asPage);
    const done = listing
      .then((found) => {
        if ('file' in found)
          return this.fetchAll(this.plan.file(found.file, isUsers && Boolean(link.name)), isUsers && !asPage);
        return found.loose ? this.take(this.plan.loose(link, found), false) : this.collection(link, found);
      })
      .catch((error: unknown) => {
        this.run.signal.throwIfAborted();
        this.end({ link: shown(link.url), ...failedBy(error) });
      });
    done.catch(() => undefined);
    await listing.catch(() => undefined);
    return { done };
  }

  private async course(link: FileSpec): Promise<void> {
    const { run } = this;
    try {
      const found = await run.patiently(link.url, run.service.commands.findCourse({ link }));
      const course = { ...found, name: link.name ?? found.name };
      const wish = { height: run.options.quality };
      const files = course.videos.map((video) => ({
        ...video,
        url: video.page.url,
        path: `${video.name}.${sourceFor(video.sources, wish.height)?.extension ?? 'mp4'}`,
      }));
      const picked = this.plan.picked(link, { name: course.name, files });
      for (const { name, page, problem } of picked.filter(({ sources }) => sources.length === 0)) {
        const cause = problem
          ? new ProblemError(problem)
          : unusable(
              `The page of “${name}” shows no video’s address without scripts. The extension can find it.`,
            );
        this.end({ link: shown(page.url), ...failedBy(cause) });
      }
      const lectures = filesOfCourse(course, picked, wish).map((file) =>
        run.options.out === '.' ? { ...file, path: undefined } : file,
      );
      await this.fetchAll(
        lectures.flatMap((file) => this.plan.file(file, true)),
        false,
      );
    } catch (error) {
      run.signal.throwIfAborted();
      this.end({ link: shown(link.url), ...failedBy(error) });
    }
  }

  private async collection(link: FileSpec, listed: Collection): Promise<void> {
    const taken = await this.plan.collection(link, listed);
    for (const result of this.plan.leftOut(link, listed)) this.end(result);
    await this.fetchAll(taken.wanted, false);
    await prune(this.run, taken);
  }

  private async resultsOf(wanted: Wanted, mayList: boolean): Promise<FileResult[]> {
    const { run, plan } = this;
    const { options } = run;
    const looksInside = mayList && (picksFiles(options) || options.exclude?.length) && mayBeZip(wanted);
    const members = looksInside && (await (await import('./fetch-members')).fetchMembers(run, plan, wanted));
    return members || (options.list ? [listedAs(run, wanted)] : fetchFile(run, wanted));
  }

  /** A link that `mayList` files can turn out to be a folder, or a page or a ZIP to pick from. */
  private async fetchAll(files: Wanted[], mayList: boolean): Promise<void> {
    const { run } = this;
    this.pending += files.length;
    const listing: Wanted[] = [];
    const fetch = async (wanted: Wanted): Promise<void> => {
      for (const result of await this.resultsOf(wanted, mayList)) {
        const { failure } = result;
        const page = mayList && failure?.kind === 'page-instead' && (failure.page ?? 'page');
        if (page === 'folder' || (page === 'page' && picksFiles(run.options))) listing.push(wanted);
        else this.end(result);
      }
    };
    const fetching = new Set<Promise<void>>();
    for (const wanted of files) {
      while (this.running >= WINDOW) await new Promise<void>((resolve) => this.waiting.push(resolve));
      if (run.signal.aborted) break;
      this.running++;
      const one = fetch(wanted)
        .catch(run.abort)
        .finally(() => {
          fetching.delete(one);
          this.pending--;
          if (--this.running <= WINDOW - SET) for (const wake of this.waiting.splice(0)) wake();
        });
      fetching.add(one);
    }
    await Promise.all(fetching);
    run.signal.throwIfAborted();
    for (const wanted of listing) {
      this.plan.release(wanted);
      await (
        await this.open(wanted.file, true, true)
      ).done;
    }
  }
}

/** Its name does not rule that out. The first reply decides. */
function mayBeZip({ file: { url }, path }: Wanted): boolean {
  const allows = (name: string): boolean =>
    isZipName(name) || /\.exe$/i.test(name) || (knownKindOf(name) ?? 'archives') === 'archives';
  return awaitsName({ url }) || [path, fileNameOf(url)].some(allows);
}

/** Like `Promise.all`, but leaves nothing running when it rejects. */
async function settled(work: Promise<void>[]): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}
