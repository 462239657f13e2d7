import type { JobEngine } from '../../../engine/job-engine';
import { readUpTo } from '../../../engine/reply';
import { playlistFormatOf } from '../../../formats/files/body-kind';
import { mediaTypeOf } from '../../../formats/http/reply-headers';
import { readVideoPage, type PageVideo, type VideoPage } from '../../../formats/web/page-videos';
import { videoAt } from '../../../formats/web/video-addresses';
import { askedFrom } from '../../../formats/web/video-files';
import { readWebPage, type WebPage } from '../../../formats/web/web-page';
import { MiB } from '../../../lib/bytes';
import type { JobLink } from '../../../model/jobs/group';
import { keyOf, sameOrigin } from '../../../model/link';
import { referrerFor } from '../../../model/net/referrer';

const MAX_PAGE = 8 * MiB;
const FRAMES_READ = 4;
/** A player's frame may hold another. */
const FRAME_DEPTH = 2;

export interface ReadPage extends VideoPage {
  /** Absent where the link gave a video itself. */
  web?: WebPage;
}

/** Reads the pages that one link of the user's leads to, each once. */
export class Pages {
  private readonly known = new Map<string, Promise<ReadPage>>();

  constructor(
    private readonly engine: JobEngine,
    private readonly given: JobLink,
    private readonly signal: AbortSignal,
  ) {}

  read(url: string, from?: string): Promise<ReadPage> {
    const reading = this.known.get(url) ?? this.fetch(url, from);
    this.known.set(url, reading);
    return reading;
  }

  of(web: WebPage): ReadPage {
    const page = readVideoPage(web.html, keyOf(web.url));
    return { ...page, web, videos: page.videos.map((video) => this.asked(video, page.url)) };
  }

  /** Its own videos, and those of the players in its frames, the surest first. */
  async videosOf(page: ReadPage, depth = FRAME_DEPTH): Promise<PageVideo[]> {
    const framed: PageVideo[] = [];
    for (const url of depth > 0 ? page.frames.slice(0, FRAMES_READ) : []) {
      // A frame that cannot be read leaves its page without an address, which is reported.
      const frame = await this.read(url, page.url).catch(() => undefined);
      const [video] = frame ? await this.videosOf(frame, depth - 1) : [];
      if (video && video.place !== 'link') framed.push({ ...video, place: 'element', title: frame?.title });
    }
    const isElement = ({ place }: PageVideo): boolean => place === 'element';
    return [...page.videos.filter(isElement), ...framed, ...page.videos.filter((one) => !isElement(one))];
  }

  private asked(video: PageVideo, page: string): PageVideo {
    return { ...video, sources: video.sources.map((source) => askedFrom(source, page, this.given)) };
  }

  private async fetch(url: string, from?: string): Promise<ReadPage> {
    const { given, signal } = this;
    const referrer = referrerFor(url, from);
    const headers = sameOrigin(url, given.url) ? given.headers : undefined;
    const suppliedBy = from ? (given.suppliedBy ?? given.url) : given.suppliedBy;
    return this.engine.request({ url, headers, referrer, suppliedBy, signal }, async (reply) => {
      const { type = '', charset } = mediaTypeOf(reply.header('content-type') ?? '') ?? {};
      const isText = /html|^text\/|^$/.test(type);
      const { bytes } = isText ? await readUpTo(reply, MAX_PAGE) : { bytes: new Uint8Array() };
      const web = readWebPage(bytes, reply.url, { charset });
      const source = videoAt(url, url, playlistFormatOf(web.html) ? 'mpegurl' : type);
      if (!source || /html/.test(type)) return this.of(web);
      const videos = [this.asked({ place: 'element', sources: [source] }, from ?? url)];
      return { ...readVideoPage('', url), videos };
    });
  }
}
