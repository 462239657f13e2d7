import { splitExtension } from '../../formats/files/file-name';
import { filesNeededBy, type Segment } from '../../model/jobs/playlist';
import { isFreed, isWhole, type Download } from '../../model/download';
import { problemOf, type Problem } from '../../model/problem';
import { currentLink } from '../../model/sources';
import type { JobLink, VideoGroup } from '../../model/jobs/group';
import { transition, type StatusEvent } from '../../model/status';
import { Mutex, Signal } from '../../lib/waiting';
import { JOB_RETRIES, retryWaitMs } from '../retries';
import { layoutOf } from './layout';
import { earlyNotesOn, notesOn, type CheckedTrack } from './notes';
import { isRefusal, Playlists } from './playlists';
import type { VideoPorts } from './ports';
import { Comparison, freshLinks } from './same-video';
import { StoredVideo } from './stored-video';
import { surveyOf } from './survey';
import { TrackCheck, type Finding } from './track-check';

/** What a segment is told when its link has expired, among other causes. */
const MAYBE_EXPIRED: readonly Problem['kind'][] = [
  'link-expired',
  'forbidden',
  'not-found',
  'gone',
  'refused',
  'login-needed',
  'unreadable',
  'page-instead',
  'error-instead',
];
/** The wait between two steps, and after one that asked for a file again. */
const STEP_MS = 100;
const MEND_MS = 500;
const LONGEST_STEP_MS = 1000;
/** After so many flaws that a second fetch repeated, the rest are taken for the source's own too. */
const FLAWS_CONFIRMED = 3;

interface Standing {
  event: StatusEvent;
  heldAt?: string;
}

const CHECKING: Standing = { event: { type: 'verify' } };

/** Sees one video through: checks its segments, renews expired links, and says what holds it up. */
export class VideoJob {
  private readonly stored: StoredVideo;
  private checks: TrackCheck[] = [];
  /** How often each download has been mended in vain. */
  private readonly tries = new Map<string, number>();
  private hasMended = false;
  private flawsRepeated = 0;
  /** The downloads that hold pictures or sound, or are needed for them. */
  private essential = new Set<string>();
  /** A problem that only the user can end. */
  private verdict?: Standing;
  private readonly wakeUp: Signal;
  /** Ends the wait between two steps. */
  private readonly hurry: Signal;
  private readonly mutex = new Mutex();
  private readonly over = new AbortController();
  private readonly loaded: Promise<void>;
  readonly done: Promise<void>;

  constructor(
    private readonly ports: VideoPorts,
    private readonly group: VideoGroup,
  ) {
    this.stored = new StoredVideo(ports);
    this.hurry = new Signal(ports.clock);
    this.wakeUp = new Signal(ports.clock);
    this.loaded = this.stored.load(group).then(() => {
      this.checks = group.video.tracks.map(
        ({ kind }, index) => new TrackCheck(this.stored, this.stored.tracks[index] ?? [], kind),
      );
      this.essential = new Set(this.media.flatMap(({ segments }) => segments.flatMap(filesNeededBy)));
    });
    this.done = this.run();
  }

  hear(download: Download): void {
    const wasLacking = this.stored.lacking.size > 0;
    this.stored.set(download);
    if (wasLacking && this.stored.lacking.size === 0) this.hurry.notify();
    this.wakeUp.notify();
  }

  /** The user has asked for another try. */
  resume(): void {
    this.verdict = undefined;
    this.tries.clear();
    this.hurry.notify();
    this.wakeUp.notify();
  }

  /** Reads the playlists at `link` and goes on with what they name. Rejects with `changed` for another video. */
  async replaceLink(link: JobLink): Promise<void> {
    await this.loaded;
    await this.mutex.run(async () => {
      await this.renewLinks(link);
      await this.describe({ link });
      this.resume();
      await this.ports.engine.requeue(this.failing().map(({ key }) => key));
    });
  }

  stop(): Promise<void> {
    this.over.abort();
    this.hurry.notify();
    this.wakeUp.notify();
    return this.done;
  }

  private async run(): Promise<void> {
    const { busy } = this.ports;
    const { signal } = this.over;
    await this.loaded;
    for (let failures = 0; !signal.aborted;) {
      busy(this.group.id, true);
      const failed = await this.mutex.run(() =>
        this.step().then(
          () => false,
          (error: unknown) => this.fail(error),
        ),
      );
      if (this.isChecked) break;
      failures = failed ? failures + 1 : 0;
      // A step looks at every segment, so they are fewer while many are still to come.
      const paceMs = this.hasMended
        ? MEND_MS
        : Math.min(LONGEST_STEP_MS, Math.max(STEP_MS, this.stored.lacking.size));
      await this.hurry.wait(failed ? retryWaitMs(failures, this.ports.clock.random()) : paceMs);
      if (failed) continue;
      busy(this.group.id, false);
      await this.wakeUp.wait();
    }
    busy(this.group.id, false);
  }

  private async step(): Promise<void> {
    this.hasMended = false;
    const files = [...this.stored.files.values()];
    if (files.some(isFreed)) return;
    if (this.isChecked && files.every(isWhole)) return;
    if (files.some(({ status }) => status.state === 'paused')) return this.move(this.verdict ?? CHECKING);
    if (this.isChecked) await this.move(CHECKING);
    for (const check of this.checks) check.rewind();
    if (!this.verdict) {
      if (await this.mendFailures()) return;
      // A problem that has passed goes at once. A new one is shown together with what can be saved despite it.
      if (this.standing() === CHECKING) await this.move(CHECKING);
      if (await this.checkSegments()) return;
    }
    if (!this.verdict && this.media.every(({ done }) => done) && (await this.giveUpSubtitles()))
      return this.wakeUp.notify();
    await this.takeStock();
    if (this.verdict || !this.checks.every(({ done }) => done))
      return this.move(this.verdict ?? this.standing());
    await this.move(CHECKING);
    await this.expectUnchanged();
    await this.move({ event: { type: 'complete' } });
  }

  private standing(): Standing {
    const [first] = this.failing()
      .filter((file) => !this.isLostSubtitle(file))
      .sort((a, b) => Number(retries(a)) - Number(retries(b)));
    const problem = first?.status.problem;
    return problem
      ? { event: { type: retries(first) ? 'wait' : 'block', problem }, heldAt: first.name }
      : CHECKING;
  }

  private get media(): TrackCheck[] {
    return this.checks.filter(({ kind }) => kind !== 'subtitles');
  }

  private isLostSubtitle({ key, status: { problem } }: Download): boolean {
    return !this.essential.has(key) && problem !== undefined && MAYBE_EXPIRED.includes(problem.kind);
  }

  /** Returns whether there were any that the host does not have. */
  private async giveUpSubtitles(): Promise<boolean> {
    const keys = this.failing().flatMap((file) => (this.isLostSubtitle(file) ? file.key : []));
    if (keys.length > 0) await this.ports.engine.release(this.group.id, keys);
    for (const key of keys) this.stored.forget(key);
    return keys.length > 0;
  }

  /** Returns whether anything is being fetched again. */
  private async checkSegments(): Promise<boolean> {
    for (const check of this.checks)
      for (let finding; !this.verdict && (finding = await check.advance(this.over.signal));)
        if (await this.mendSegment(check, finding)) return true;
    return false;
  }

  /** Once nothing more is on its way, records what can be saved and what is left out. */
  private async takeStock(): Promise<void> {
    const { name, video } = this.group;
    const files = [...this.stored.files.values()];
    const isSettled = files.every((file) => isWhole(file) || file.status.problem);
    const checked: CheckedTrack[] = [];
    if (!isSettled) return this.testCodecs();
    if (!this.isOfTwoVersions)
      for (const check of this.checks)
        checked.push({ segments: check.segments, spans: await check.spans(), flaws: check.flaws });
    const survey = surveyOf(
      video.tracks,
      this.stored.tracks,
      checked.map(({ spans }) => spans),
    );
    const layout = layoutOf(survey);
    const [first] = layout.files;
    if (!first) return this.describe({ video: { ...video, survey: undefined, leftOut: undefined } });
    await this.describe({
      name: `${splitExtension(name)[0]}.${first.extension}`,
      video: { ...video, survey, leftOut: notesOn(video, checked, layout) },
    });
  }

  /** Says from the first segments what kind of file the video will be, while the rest can still be called off. */
  private async testCodecs(): Promise<void> {
    const { name, video } = this.group;
    const openings = await Promise.all(this.checks.map((check) => check.opening()));
    const layout = layoutOf(
      surveyOf(
        video.tracks,
        this.stored.tracks.map((own) => own.slice(0, 1)),
        openings,
      ),
    );
    const [first] = layout.files;
    const notes = earlyNotesOn(video, layout);
    await this.describe({
      name: first ? `${splitExtension(name)[0]}.${first.extension}` : name,
      video: { ...video, survey: undefined, leftOut: notes[0] && notes },
    });
  }

  private get isOfTwoVersions(): boolean {
    return this.verdict?.event.type === 'block' && this.verdict.event.problem.kind === 'changed';
  }

  private get isChecked(): boolean {
    return this.group.status.state === 'complete';
  }

  private failing(): Download[] {
    return [...this.stored.files.values()].filter(({ status }) => status.problem);
  }

  /** Returns whether there was anything to try. */
  private async mendFailures(): Promise<boolean> {
    // A link that was renewed has worked, so renewing is worth it again when the next ones expire.
    const mended = [...this.tries.keys()].filter((key) => this.stored.files.get(key)?.proof);
    for (const key of mended) this.tries.delete(key);
    if (mended.length > 0)
      for (const key of this.tries.keys()) if (this.stored.files.has(key)) this.tries.set(key, 0);
    const keys = this.failing()
      .filter(({ status: { problem } }) => problem && MAYBE_EXPIRED.includes(problem.kind))
      .map(({ key }) => key)
      .filter((key) => (this.tries.get(key) ?? 0) < JOB_RETRIES.mends);
    if (keys.length === 0) return false;
    await this.renewLinks(this.group.link).catch(unlessRefused);
    for (const key of keys) this.tries.set(key, (this.tries.get(key) ?? 0) + 1);
    this.hasMended = true;
    await this.ports.engine.requeue(keys);
    return true;
  }

  /** Returns whether it is being fetched again. */
  private async mendSegment(check: TrackCheck, { fault, index, suspects }: Finding): Promise<boolean> {
    const { segments } = check;
    const { url = '', range } = segments[index] ?? {};
    const name = `check of ${url} ${range?.start}`;
    const tries = (this.tries.get(name) ?? 0) + 1;
    this.tries.set(name, tries);
    const isLastTry = tries >= (range ? 2 : JOB_RETRIES.mends);
    if (!fault && (isLastTry || (await this.repeats(segments.slice(index, index + suspects.length)))))
      return false;
    if (fault && (isLastTry || fault === 'too-large' || fault === 'drm')) {
      const problem: Problem = { kind: 'bad-segment', fault, number: index + 1, count: segments.length };
      const held = fault === 'no-key' ? (segments[index]?.key?.url ?? url) : url;
      this.verdict = { event: { type: 'block', problem }, heldAt: this.stored.file(held).name };
      return false;
    }
    this.hasMended = true;
    check.rewind(suspects);
    // A file that holds many segments is compared with the server's, which keeps what is right.
    if (range) for (const key of new Set(suspects)) await this.ports.commands.compare({ key });
    else await this.ports.engine.refetch(suspects);
    return true;
  }

  /** Whether a second fetch gives the same. One that fails is no reason to give up what is stored. */
  private async repeats(segments: Segment[]): Promise<boolean> {
    if (this.flawsRepeated >= FLAWS_CONFIRMED) return true;
    const found = await Promise.all(
      segments.map((segment) =>
        this.comparison()
          .of(segment)
          .catch(() => 'same'),
      ),
    );
    if (found.includes('different')) return false;
    this.flawsRepeated++;
    return true;
  }

  private comparison(linkOf = (key: string): JobLink => currentLink(this.stored.file(key))): Comparison {
    return new Comparison(this.ports.engine, this.stored, linkOf, this.over.signal);
  }

  /** A video that was replaced on the server in the middle of the download would be half of each. */
  private async expectUnchanged(): Promise<void> {
    await this.comparison()
      .expectSame(this.media.map(({ segments }) => segments))
      .catch((error) => {
        unlessRefused(error);
        return this.renewLinks(this.group.link).catch(unlessRefused);
      });
  }

  private async renewLinks(link: JobLink): Promise<void> {
    const { engine } = this.ports;
    const { signal } = this.over;
    const links = await freshLinks(this.stored, new Playlists(engine, link, signal), this.group.selection);
    const isNew = ([key, { url, headers }]: [string, JobLink]): boolean => {
      const old = currentLink(this.stored.file(key));
      return old.url !== url || JSON.stringify(old.headers) !== JSON.stringify(headers);
    };
    if (![...links].some(isNew)) return;
    await this.comparison((key) => links.get(key) as JobLink).expectSame(
      this.media.map(({ segments }) => segments),
    );
    await engine.relink(links);
  }

  /** Returns whether the step is to be tried again. */
  private async fail(error: unknown): Promise<boolean> {
    if (this.over.signal.aborted) return false;
    const problem = problemOf(error);
    if (problem.kind === 'changed') this.verdict = { event: { type: 'block', problem } };
    // Where the store itself fails, the next step tries again.
    await this.move(this.verdict ?? { event: { type: 'wait', problem } }).catch(() => undefined);
    return !this.verdict;
  }

  private move({ event, heldAt }: Standing): Promise<void> {
    return this.describe({ status: transition(this.group.status, event), heldAt });
  }

  private async describe(
    changes: Partial<Pick<VideoGroup, 'link' | 'status' | 'heldAt' | 'name' | 'video'>>,
  ): Promise<void> {
    const { group } = this;
    if (this.over.signal.aborted || JSON.stringify({ ...group, ...changes }) === JSON.stringify(group))
      return;
    const announce = changes.status?.state === 'complete' ? this.stored.tracks[0]?.[0]?.url : undefined;
    const change = { id: group.id, ...changes };
    await this.ports.engine.describe(change, announce, (now) => ({
      ...change,
      ...placeKept(now as VideoGroup, changes),
    }));
    Object.assign(group, changes);
  }
}

/** The user may have renamed or moved it. Only the extension is the job's to say. */
function placeKept(now: VideoGroup, { name, video }: Partial<VideoGroup>): Partial<VideoGroup> {
  return {
    ...(name && { name: splitExtension(now.name)[0] + splitExtension(name)[1] }),
    ...(video && { video: { ...video, prefix: now.video.prefix } }),
  };
}

function retries({ status }: Download): boolean {
  return status.state === 'waiting';
}

/** A host that will not show the video again says nothing against what is stored. */
function unlessRefused(error: unknown): void {
  if (!isRefusal(error) || error.problem.kind === 'changed') throw error;
}
