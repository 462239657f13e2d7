import type { Performers } from '../../model/command';
import { splitExtension } from '../../formats/files/file-name';
import { sourceOf } from '../../formats/links/source';
import { isFreed, pathOf, type Download, type Wish } from '../../model/download';
import { keyOf, unsignedOf } from '../../model/link';
import { ProblemError, problemOf } from '../../model/problem';
import { currentLink } from '../../model/sources';
import type { StatusEvent } from '../../model/status';
import { hasAllSegments, isVideo, type VideoGroup } from '../../model/jobs/group';
import { nearestTo, type FindingCommands } from '../../model/jobs/found-video';
import { bestChoiceIn, type Quality, type VideoChoice } from '../../model/jobs/playlist';
import { isUnreadPlaylist, type VideoCommands } from '../../model/jobs/video';
import { Mutex } from '../../lib/waiting';
import type { LeftOut } from '../../model/jobs/commands';
import type { JobDriver } from '../driver';
import { JOB_RETRIES } from '../retries';
import { findCourse } from './finding/course';
import { videosOfTab } from './finding/tab-videos';
import { VideoJob } from './video-job';
import { newVideo, videoNameOf, type VideoRow } from './new-video';
import { isRefusal, offersChoice, Playlists } from './playlists';
import type { VideoPorts } from './ports';

/** Turns rows whose link is a playlist into videos, and gives each unfinished video its `VideoJob`. */
export class VideoDriver implements JobDriver<VideoGroup> {
  private readonly jobs = new Map<string, VideoJob>();
  /** The rows whose playlists are being read. */
  private readonly reading = new Set<string>();
  private readonly mutex = new Mutex();
  private readonly over = new AbortController();

  constructor(private readonly ports: VideoPorts) {}

  async run(): Promise<void> {
    for (const group of await this.groups())
      if (group.status.state !== 'complete' || !hasAllSegments(group)) this.start(group);
    for (const download of await this.ports.records.downloadsIn(['blocked']))
      if (download.listed) this.downloadChanged(download);
  }

  readonly commands: Performers<VideoCommands & FindingCommands> = {
    findCourse: (input) => findCourse(this.ports.engine, input, this.over.signal),
    findVideos: ({ frames }) => videosOfTab(this.ports.engine, frames, this.over.signal),

    chooseVideo: async ({ key, choice }) => {
      const [download] = await this.ports.engine.downloads([key]);
      if (download) await this.replaceRow(download, this.playlistsAt(currentLink(download)), choice);
    },

    replaceVideoLink: async ({ id, link }) => {
      const job = await this.jobOf(id);
      await job?.replaceLink(sourceOf(link.url, link.headers)).catch((error: unknown) => {
        const problem = problemOf(error);
        throw problem.kind === 'changed' ? new ProblemError({ ...problem, kind: 'other-file' }) : error;
      });
    },

    startVideoOver: async ({ id }) => {
      const group = (await this.groups()).find((other) => other.id === id);
      if (!group) return;
      const { link, selection: choice } = group;
      const row = { ...group.video, ...group };
      // A new encoding has other qualities, and then the row offers them.
      await this.add(id, row, this.playlistsAt(link), choice).catch(async (error: unknown) => {
        if (problemOf(error).kind !== 'changed') throw error;
        await this.offerAgain(group);
        await this.remove([id], () => this.ports.commands.remove({ targets: { groups: [id] } }));
      });
    },

    chooseVideoAgain: async ({ id }) => {
      const group = (await this.groups()).find((other) => other.id === id);
      if (group) await this.offerAgain(group);
    },
  };

  downloadChanged(download: Download): void {
    if (isUnreadPlaylist(download)) void this.takeUp(download).catch(() => undefined);
    const id = download.isPart && download.groups[0];
    if (!id) return;
    const job = this.jobs.get(id);
    job?.hear(download);
    // A save has failed, or has found a segment damaged.
    if (!job && (!download.proof || download.status.problem)) void this.jobOf(id).catch(() => undefined);
  }

  /** A video job rests by itself while any of its segments is paused. */
  async pause(): Promise<void> {}

  async resume(ids: string[]): Promise<void> {
    for (const id of ids) this.jobs.get(id)?.resume();
  }

  async refresh({ id, link }: VideoGroup): Promise<undefined> {
    await (await this.jobOf(id))?.replaceLink(link);
  }

  async remove(ids: string[], deleteRecords: () => Promise<void>): Promise<void> {
    await deleteRecords();
    for (const id of ids) {
      void this.jobs.get(id)?.stop();
      this.jobs.delete(id);
    }
  }

  async leftOut({ video }: VideoGroup): Promise<LeftOut[]> {
    return video.leftOut ?? [];
  }

  async stop(): Promise<void> {
    this.over.abort();
    await Promise.allSettled([...this.jobs.values()].map((job) => job.stop()));
  }

  private async groups(): Promise<VideoGroup[]> {
    return (await this.ports.records.groups()).filter(isVideo);
  }

  private async offerAgain({ link, name, video }: VideoGroup): Promise<void> {
    const path = `${video.prefix}${splitExtension(name)[0]}.mp4`;
    await this.ports.commands.add({ files: [{ ...link, path, page: video.page }], separately: true });
  }

  private playlistsAt(link: VideoRow['link']): Playlists {
    return new Playlists(this.ports.engine, link, this.over.signal);
  }

  private jobOf(id: string): Promise<VideoJob | undefined> {
    return this.mutex.run(async () => {
      const group = !this.jobs.has(id) && (await this.groups()).find((other) => other.id === id);
      return group ? this.start(group) : this.jobs.get(id);
    });
  }

  private start(group: VideoGroup): VideoJob {
    const job = new VideoJob(this.ports, group);
    this.jobs.set(group.id, job);
    const forget = (): unknown => this.jobs.get(group.id) === job && this.jobs.delete(group.id);
    job.done.then(forget, forget);
    return job;
  }

  private async takeUp(download: Download): Promise<void> {
    const { key } = download;
    const { wish } = download.given;
    const { engine, commands, clock, busy } = this.ports;
    if (this.reading.has(key)) return;
    this.reading.add(key);
    busy(key, true);
    const playlists = this.playlistsAt(currentLink(download));
    let event: StatusEvent | undefined;
    try {
      const offer = await playlists.offer();
      // A fresh link is meant for the video that waits for one. The same link again asks for another quality.
      const twin = (await this.twinsOf(playlists)).find(
        ({ status, link }) =>
          status.state !== 'complete' &&
          JSON.stringify([link.url, link.headers]) !==
            JSON.stringify([playlists.link.url, playlists.link.headers]),
      );
      if (!Array.isArray(offer)) await this.replaceRow(download, playlists, offer);
      else if (twin && (await this.continues(twin, playlists)))
        await commands.remove({ targets: { keys: [key] } });
      else if (wish) await this.replaceRow(download, playlists, choiceFor(offer, wish));
      else event = { type: 'block', problem: { kind: 'video-choice', qualities: offer } };
    } catch (error) {
      this.over.signal.throwIfAborted();
      const waitMs = JOB_RETRIES.listAgainMs;
      const retry = { retryAt: clock.date() + waitMs, waitMs };
      const problem = problemOf(error);
      event = isRefusal(error) ? { type: 'block', problem } : { type: 'wait', problem, retry };
    } finally {
      this.reading.delete(key);
      busy(key, false);
    }
    if (event) await engine.move(key, event, isUnreadPlaylist);
  }

  private async replaceRow(download: Download, playlists: Playlists, choice: VideoChoice): Promise<void> {
    const { link } = playlists;
    const { key, order } = download;
    const isChosen = ({ selection }: VideoGroup): boolean =>
      JSON.stringify(selection) === JSON.stringify(choice);
    let id = `${keyOf(link.url)}#video`;
    for (const twin of (await this.twinsOf(playlists)).filter(isChosen))
      if (await this.continues(twin, playlists))
        return this.ports.commands.remove({ targets: { keys: [key] } });
    // Another quality, or an earlier version, keeps its own row.
    const taken = new Set((await this.groups()).map((group) => group.id));
    while (taken.has(id)) id += '+';
    const prefix = pathOf(download).replace(/[^/]*$/, '');
    const { page } = download.given;
    const { qualities } = await playlists.outline();
    const hasChoices = offersChoice(qualities);
    const quality = qualities.find((one) => one.id === choice.quality)?.label;
    await this.add(
      id,
      { name: videoNameOf(download, link.url), order, link, prefix, hasChoices, page, quality },
      playlists,
      choice,
      key,
    );
  }

  /** The videos whose links differ from this one in their signatures at most. */
  private async twinsOf({ link }: Playlists): Promise<VideoGroup[]> {
    const twins = async (): Promise<VideoGroup[]> =>
      (await this.groups()).filter((group) => unsignedOf(group.link.url) === unsignedOf(link.url));
    for (const { id } of await twins()) await this.ports.finishRemoval(id);
    return twins();
  }

  /** Whether the playlists lead to a video whose bytes are stored, which then goes on from them. */
  private async continues(twin: VideoGroup, { link }: Playlists): Promise<boolean> {
    const [member] = await this.ports.records.members(twin.id);
    const [file] = await this.ports.engine.downloads([member?.key ?? '']);
    if (!file || isFreed(file)) return false;
    try {
      await (await this.jobOf(twin.id))?.replaceLink(link);
      return true;
    } catch (error) {
      if (problemOf(error).kind === 'changed') return false;
      throw error;
    }
  }

  private async add(
    id: string,
    row: VideoRow,
    playlists: Playlists,
    choice: VideoChoice,
    inPlaceOf?: string,
  ): Promise<void> {
    const made = newVideo(id, row, choice, await playlists.tracks(choice), this.ports.clock.date());
    await this.jobs.get(id)?.stop();
    this.jobs.delete(id);
    await this.ports.engine.addParts(made, inPlaceOf);
    await this.jobOf(id);
  }
}

/** Sound alone is no smaller video. */
export function choiceFor(qualities: Quality[], { height }: Wish): VideoChoice {
  const pictures = qualities.filter(({ isSound }) => !isSound);
  return bestChoiceIn(nearestTo(pictures, height) ?? (qualities[0] as Quality));
}
