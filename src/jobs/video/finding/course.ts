// From a course's index page to its lectures.
import type { JobEngine } from '../../../engine/job-engine';
import { hasFileName, isSurelyFile } from '../../../formats/files/file-types';
import { unusable } from '../../../formats/unusable';
import { linksOf, textOf } from '../../../formats/web/page-links';
import { namesOf, type Anchor, type PageVideo } from '../../../formats/web/page-videos';
import { identityOf } from '../../../formats/web/video-addresses';
import { nameInAddress, numberedNames, withoutShared } from '../../../formats/web/video-names';
import { readWebPage } from '../../../formats/web/web-page';
import { groupBy } from '../../../lib/group-by';
import { heightsAmong, type Course, type FoundVideo } from '../../../model/jobs/found-video';
import type { JobLink } from '../../../model/jobs/group';
import { hostOf, keyOf } from '../../../model/link';
import { ProblemError, problemOf, type Problem } from '../../../model/problem';
import { looksLikeAction } from '../../site/links/actions';
import { Pages, type ReadPage } from './pages';
import { lookInto } from './tab-videos';

const MOST_PAGES = 1000;
const AT_ONCE = 4;
const LEAST_ELSEWHERE = 3;
/** The qualities on offer are read from this many lectures. */
const SAMPLES = 3;

/** One address that the index links to. */
interface Linked {
  url: string;
  /** The page that links to it, and all the links to it there. */
  from: string;
  anchors: Anchor[];
  page?: ReadPage;
  videos: PageVideo[];
  problem?: Problem;
  /** It could not be read, and would have listed more lectures. */
  hidesMore?: boolean;
}

export async function findCourse(
  engine: JobEngine,
  { link, html }: { link: JobLink; html?: string },
  signal: AbortSignal,
): Promise<Course> {
  const pages = new Pages(engine, link, signal);
  const index = html
    ? pages.of(readWebPage(new TextEncoder().encode(html), link.url, { charset: 'utf-8' }))
    : await pages.read(link.url);
  const seen = new Set([keyOf(link.url), index.url]);

  async function follow(page: ReadPage): Promise<Linked[]> {
    const linked = linkedFrom(page).filter(({ url }) => !seen.has(url) && seen.add(url));
    if (seen.size > MOST_PAGES)
      throw unusable(`This leads to more than ${MOST_PAGES} pages. Reap it with Collect and Video ticked.`);
    const waiting = linked.filter(({ videos }) => videos.length === 0);
    const readRest = async (): Promise<void> => {
      for (let next; (next = waiting.shift());) await visit(pages, next);
    };
    await Promise.all(Array.from({ length: AT_ONCE }, readRest));
    const lectures = inOrder(linked);
    // The list may go on in another page. An index without lectures may list weeks, which have them.
    const listsWeeks = page === index && lectures.every(({ videos }) => videos.length === 0);
    const all: Linked[] = [];
    const listShapes = new Set<string>();
    for (const one of lectures) {
      const { anchors, videos, page: next } = one;
      const goesOn = anchors.some(({ isNext, isAside }) => isNext || (listsWeeks && !isAside));
      const more = next && goesOn && videos.length === 0 && !next.mayPlay ? await follow(next) : [];
      all.push(...(more.length > 0 ? more : [one]));
      if (more.some(({ videos }) => videos[0])) listShapes.add(shapeOf(one.url));
    }
    for (const one of lectures.filter(({ problem }) => problem))
      one.hidesMore = one.anchors.some(
        ({ isNext, isAside }) => isNext || (listsWeeks && !isAside && listShapes.has(shapeOf(one.url))),
      );
    return all;
  }

  const linked = await follow(index);
  const videos = lecturesAmong(linked, index, await pages.videosOf(index));
  const [cause] = linked.every(({ problem }) => problem) ? linked : [];
  if (videos.length === 0 && cause?.problem) throw new ProblemError(cause.problem);
  if (videos.length === 0)
    throw index.web?.asksForPassword
      ? new ProblemError({ kind: 'page-instead', host: hostOf(index.url), page: 'login' })
      : unusable('No video was found on this page, or on the pages that it links to. It may need a login.');
  const samples = videos.filter(({ sources }) => sources[0]).slice(0, SAMPLES);
  const offered = await Promise.all(samples.map(({ sources }) => lookInto(engine, sources, signal)));
  const heights = heightsAmong(offered.flatMap(({ heights }) => heights.map((height) => ({ height }))));
  return { link, name: index.title || hostOf(index.url), videos, heights };
}

/** The videos and pages that it links to. Nothing that may do something, such as signing out, is followed. */
function linkedFrom({ url: from, anchors, web, videos }: ReadPage): Linked[] {
  const text = textOf(new TextEncoder().encode(web?.html), 'html', 'utf-8');
  const actions = new Map(linksOf(text, 'html', from).map(({ url, action }) => [url, action]));
  const siteOf = (url: string): string => new URL(url).hostname.replace(/^www\./, '');
  const kindOf = ({ url, list }: Anchor): string => `${list} ${shapeOf(url)}`;
  const alike = new Map(
    [...groupBy(anchors, kindOf)].map(([kind, own]) => [kind, new Set(own.map(({ url }) => url)).size]),
  );
  // Lectures may lie on another host, but then as a list of their own.
  const isNear = (anchor: Anchor): boolean =>
    siteOf(anchor.url) === siteOf(from) || (!anchor.isAside && alike.get(kindOf(anchor))! >= LEAST_ELSEWHERE);
  const linkedVideos = new Map(
    videos.flatMap((video) => video.sources.map(({ url }) => [url, video] as const)),
  );
  return [...groupBy(anchors, ({ url }) => url)].flatMap(([url, own]) => {
    const video = linkedVideos.get(url);
    if (video) return { url, from, anchors: own, videos: [video] };
    const { pathname } = new URL(url);
    // "How to delete a branch" only hints at an action.
    const action = actions.get(url) === 'hinted' ? undefined : actions.get(url);
    const isPage = !isSurelyFile(pathname) && !(hasFileName(pathname) && /\.[a-z]{2,5}$/i.test(pathname));
    const isSafe = !looksLikeAction({ url, role: 'link', depth: 1, action });
    return isPage && isSafe && own.some(isNear) ? { url, from, anchors: own, videos: [] } : [];
  });
}

async function visit(pages: Pages, linked: Linked): Promise<void> {
  try {
    const page = (linked.page = await pages.read(linked.url, linked.from));
    linked.videos = await pages.videosOf(page);
    if (page.web?.asksForPassword && linked.videos.length === 0)
      linked.problem = { kind: 'page-instead', host: hostOf(page.url), page: 'login' };
  } catch (error) {
    linked.problem = problemOf(error);
  }
}

/** Pages of one kind have addresses that agree in this. */
function shapeOf(url: string): string {
  const { host, pathname, searchParams } = new URL(url);
  const path = pathname.replace(/\/(index\.\w+)?$/, '').replace(/\d+/g, '0');
  const last = /[^/]*$/.exec(path)?.[0] ?? '';
  return `${host}${path.slice(0, path.length - last.length)} ${[...searchParams.keys()].sort().join()}`;
}

/** A lecture may also be linked as "Continue" or "Latest". Its place is where it stands among the most others. */
function inOrder(linked: Linked[]): Linked[] {
  const listOf = ({ list, isAside }: Anchor): string => `${list} ${isAside}`;
  const sizes = groupBy(
    linked.flatMap(({ anchors, videos }) => (videos[0] ? [...new Set(anchors.map(listOf))] : [])),
    (list) => list,
  );
  const weightOf = (anchor: Anchor): number =>
    (sizes.get(listOf(anchor))?.length ?? 0) - Number(anchor.isAside) / 2;
  for (const { anchors } of linked)
    anchors.sort(
      (a, b) =>
        weightOf(b) - weightOf(a) || (listOf(a) === listOf(b) && a.list > 0 ? 0 : b.position - a.position),
    );
  return linked.toSorted((a, b) => a.anchors[0]!.position - b.anchors[0]!.position);
}

function lecturesAmong(linked: Linked[], index: ReadPage, onIndex: PageVideo[]): FoundVideo[] {
  const playing = linked.filter(({ videos }) => videos[0]);
  // On some sites, what looks like a signature is all that tells the videos apart.
  const areAlike =
    new Set(playing.flatMap(({ videos }) => videos.flatMap(({ sources }) => sources.map(identityOf))))
      .size === 1;
  const idsOf = ({ sources }: PageVideo): string[] =>
    sources.map((source) => (areAlike ? source.url : identityOf(source)));
  const pagesWith = groupBy(
    playing.flatMap(({ videos }) => [...new Set(videos.flatMap(idsOf))]),
    (id) => id,
  );
  /** A trailer or an ad that most pages show. */
  const isCommon = (video: PageVideo): boolean =>
    idsOf(video).some((id) => (pagesWith.get(id)?.length ?? 0) > Math.max(2, playing.length / 2));
  const isInBody = ({ anchors }: Linked): boolean => anchors.some(({ isAside }) => !isAside);
  const hasOwn = ({ videos }: Linked): boolean => videos.some((video) => !isCommon(video));
  const sure = linked.filter(hasOwn);
  const model = sure.some(isInBody) ? sure.filter(isInBody) : sure;
  const listsOf = ({ from, anchors }: Linked): string[] =>
    anchors.slice(0, 1).map(({ list, isAside }) => `${from} ${list} ${isAside}`);
  const [shapes, lists] = [new Set(model.map(({ url }) => shapeOf(url))), new Set(model.flatMap(listsOf))];
  const isAmongLectures = (one: Linked): boolean =>
    model.length === 0
      ? isInBody(one)
      : listsOf(one).some((list) => lists.has(list)) &&
        (shapes.has(shapeOf(one.url)) || one.anchors[0]!.list > 0);

  const taken = new Set<string>();
  const take = (video: PageVideo): boolean => {
    const isNew = idsOf(video).every((id) => !taken.has(id));
    if (isNew) for (const id of idsOf(video)) taken.add(id);
    return isNew;
  };
  const lectures = linked.flatMap((one): { one: Linked; video?: PageVideo; part?: number }[] => {
    if (!hasOwn(one)) {
      const isMissing = one.page?.mayPlay || (one.problem && model.length > 0);
      return one.hidesMore || (isMissing && isAmongLectures(one)) ? [{ one }] : [];
    }
    if (!model.includes(one)) return [];
    // A page may name the lectures before and after it too. Only several players make several parts.
    const own = one.videos.filter((video) => !isCommon(video));
    const first = own.filter(({ place }) => place === own[0]!.place).find(take);
    const parts = first ? [first, ...own.filter((video) => video.place === 'element' && take(video))] : [];
    return parts.map((video, part) => ({ one, video, ...(parts.length > 1 && { part: part + 1 }) }));
  });

  const distinct = [...new Set(lectures.map(({ one }) => one))];
  const titles = withoutShared(distinct.map(({ page, problem }) => (problem ? '' : (page?.fullTitle ?? ''))));
  const names = numberedNames(
    lectures.map(({ one, video, part }) => {
      const { page, anchors, url, problem } = one;
      const title = titles[distinct.indexOf(one)] ?? '';
      const words = [
        problem ? '' : title === page?.fullTitle ? page.title : title,
        ...anchors.map(({ text }) => text),
        problem ? '' : page?.heading,
        anchors[0]?.around.text
          .replace(anchors[0].text, '')
          .replace(/\s+/g, ' ')
          .replace(/^[^\p{L}\p{N}]+|[\s()[\]|,:–—-]+$/gu, ''),
        nameInAddress(video && !page ? video.sources[0]!.url : url),
      ];
      return words.flatMap((each) => (each ? each + (part ? ` (part ${part})` : '') : []));
    }),
  );
  const pageOf = ({ page, url, from, videos }: Linked): FoundVideo['page'] =>
    page?.web ? { url, title: page.fullTitle } : { url: videos[0] ? from : url };
  const numbered = lectures.map(({ one, video }, place) => ({
    name: names[place]!,
    page: pageOf(one),
    sources: video?.sources ?? [],
    problem: one.problem,
  }));

  const others = [{ page: index, videos: onIndex }, ...playing].flatMap(({ page = index, videos }) => {
    const own = videos.filter(take);
    const stems = namesOf(page.title, own);
    const unlikely = numbered.length > 0;
    return own.map(({ sources }, place) => ({
      name: stems[place]!,
      page: { url: page.url, title: page.fullTitle },
      sources,
      unlikely,
    }));
  });
  return [...numbered, ...others];
}
