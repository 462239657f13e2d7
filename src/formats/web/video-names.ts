// What a video is called: after its link's words or its page's title, and only then after its address.
import { groupBy } from '../../lib/group-by';
import { looksRandom } from '../../model/link';
import { safeName, splitExtension } from '../files/file-name';
import { percentDecoded } from '../links/percent';

/** What packagers, players and buttons say, whatever the video is. */
const EMPTY_WORD =
  /^(master|index|playlist|manifest|main|prog|chunklist|streams?|hls|dash|vod|get|play|player|watch|view|open|videos?|media|movie|file|source|src|default|output|out|original|download|embed|untitled|here|click|now|this|the|link|lecture|lesson|m3u8?|mpd|mp4|webm|avc|h26[45]|[hs]d|high|low|[bvw]?\d+[pk]?|\d+x\d+|[mg]i?b)$/i;
const PACKAGERS_NAME =
  /^(master|index|playlist|manifest|main|prog_index|chunklist.*|stream|hls|dash|vod|get|play|watch|video|\d{3,4}p|)$/i;
const HASH = /^(?=.*\d)[\da-f]{8,}$|[\da-f]{8}(-[\da-f]{4}){3}/i;
const SEPARATOR = /(\s+(?:[|–—·•»«/-]|::)\s+|\s*\|\s*|:\s+)/;
/** "3. ", "03 ", "1.2 - " or "Lecture 3: ", but not "3D" or "10 tips". */
const OWN_NUMBER =
  /^(?:(?:lecture|lesson|lec|part|episode|ep|chapter|session|video|class|unit|vorlesung|lektion|leçon|lección|clase|aula|lezione|урок|лекция)\.?\s*#?(\d{1,3})(?:\.\d+)*(?:\s*[.:)|–—-]\s*|\s+|$)|#?(\d{1,3})(?:(?:\.\d+)*\s*[.:)|–—-]\s+|(?:\.\d+)+\s+|[.)](?=\p{L}))|(0\d{1,2})[\s_-]+)/iu;
const DURATION = /\s*[([]?\b(\d{1,2}(:\d\d){1,2}|\d+ ?min(ute)?s?)[)\]]?$/i;
const MOST_LETTERS = 120;

/** Whether these words tell one video from another. */
export function isTelling(words: string): boolean {
  if (looksRandom(words) || HASH.test(words) || words.includes('://')) return false;
  // "Lecture 3" tells, though neither of its words does.
  if (/\b(lecture|lesson)\W*\d/i.test(words.replaceAll('_', ' '))) return true;
  return (words.match(/[\p{L}\p{N}]+/gu) ?? []).some((word) => !EMPTY_WORD.test(word));
}

/** Where there are no words to go by, any name will do that is no hash and not the packager's. */
export function isOwnName(part: string): boolean {
  return !PACKAGERS_NAME.test(part) && !looksRandom(part) && !HASH.test(part);
}

/** The nearest part of the address that is a name. */
export function nameInAddress(link: string): string | undefined {
  const [file = '', ...folders] = new URL(link).pathname.split('/').map(percentDecoded).reverse();
  return [splitExtension(file)[0], ...folders]
    .map((part) => part.replace(/\.(mp4|isml?|smil)$/i, ''))
    .find(isOwnName);
}

/** Words as a file's name, without the marks that disks refuse. */
export function stemOf(words: string): string {
  const plain = words
    .replace(/:\s+|\s+[|/]\s+/g, ' - ')
    .replace(/[/\\:|]/g, '-')
    .replace(/[?*"<>]/g, '');
  return safeName([...plain.replace(/^[.\s]+/, '')].slice(0, MOST_LETTERS).join('').trim());
}

/** `own` are what the page calls itself elsewhere, and `sites` what its site is called. */
export function withoutSite(title: string, own: string[], sites: string[]): string {
  const squeezed = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}.]/gu, '');
  const names = sites.flatMap((site) => [squeezed(site), ...site.split('.').slice(0, -1).map(squeezed)]);
  const isSite = (part = ''): boolean => part !== '' && names.includes(squeezed(part));
  const parts = title.split(SEPARATOR);
  if (parts.length === 1) return isTelling(title) && !isSite(title) ? title : (own.find(isTelling) ?? title);
  const isPart = (words: string): boolean =>
    words !== title &&
    !isSite(words) &&
    isTelling(words) &&
    title.includes(words) &&
    parts.includes(words.split(SEPARATOR)[0]!) &&
    parts.includes(words.split(SEPARATOR).at(-1)!);
  const stated = own.find(isPart);
  if (stated) return stated;
  if (isSite(parts[0])) return parts.slice(2).join('');
  // A hyphen or a colon is as often inside a title as before its site.
  return isSite(parts.at(-1)) || /[|·•—]|::/.test(parts.at(-2)!) ? parts.slice(0, -2).join('') : title;
}

/** The titles without the parts that most of them begin or end with. */
export function withoutShared(titles: readonly string[]): string[] {
  const all = titles.map((title) => title.split(SEPARATOR));
  for (const end of [-1, 0]) {
    for (let changed = true; changed;) {
      const counts = new Map<string | undefined, number>();
      for (const parts of all)
        if (parts.length > 1) counts.set(parts.at(end), (counts.get(parts.at(end)) ?? 0) + 1);
      const sharing = all.filter(
        (parts) =>
          parts.length > 1 && counts.get(parts.at(end))! > Math.max(1, titles.filter(Boolean).length / 2),
      );
      for (const parts of sharing) parts.splice(end ? -2 : 0, 2);
      changed = sharing.length > 0;
    }
  }
  return all.map((parts) => parts.join(''));
}

/** `01 Introduction` and so on. Each lecture comes with what it may be called, the likeliest first. */
export function numberedNames(lectures: readonly (readonly string[])[]): string[] {
  const counts = new Map<string, number>();
  for (const words of lectures.flatMap((own) => [...new Set(own)]))
    counts.set(words, (counts.get(words) ?? 0) + 1);
  const chosen = lectures.map((candidates, index) => {
    const read = candidates.map((words) => {
      const whole = words.replace(DURATION, '');
      const [mark = '', ...numbers] =
        OWN_NUMBER.exec(whole) ?? new RegExp(`^(${index + 1}) `).exec(whole) ?? [];
      const number = Number(numbers.find(Boolean));
      return { whole, rest: whole.slice(mark.length), number, isOwn: counts.get(words) === 1 };
    });
    const telling = read.find(({ rest, isOwn }) => isOwn && isTelling(rest));
    const other =
      read.find(({ whole, isOwn }) => isOwn && isTelling(whole)) ??
      read.find(({ whole }) => isTelling(whole));
    return telling ?? { whole: other?.whole ?? 'Video', rest: other?.whole ?? 'Video', number: NaN };
  });
  // Where the page lists the newest first, a lecture's own number is all that says where it belongs.
  const numbers = chosen.flatMap(({ number }) => (Number.isNaN(number) ? [] : number));
  const countsDown =
    numbers.length > 1 && numbers.every((number, index) => !index || number < numbers[index - 1]!);
  const digits = Math.max(2, String(lectures.length).length);
  return chosen.map(
    ({ whole, rest }, index) =>
      `${String(index + 1).padStart(digits, '0')} ${stemOf(countsDown ? whole : rest)}`,
  );
}

/** Names for the videos of one page. Several that have no words of their own share its title, with numbers. */
export function namesOnPage(
  title: string,
  videos: readonly { title?: string; isLinked: boolean; url: string }[],
): string[] {
  const byTitle = groupBy(videos, (video) => video.title);
  const isOwn = (words = ''): boolean => isTelling(words) && byTitle.get(words)?.length === 1;
  const unnamed = videos.filter((video) => !isOwn(video.title)).length;
  let number = 0;
  return videos.map((video) => {
    const usesOwn = isOwn(video.title) && (video.isLinked || videos.length > 1 || !isTelling(title));
    if (usesOwn) return stemOf(video.title!.replace(/\.(m3u8|mpd|mp4|webm)$/i, ''));
    const stem = stemOf(isTelling(title) ? title : (nameInAddress(video.url) ?? 'video'));
    return unnamed > 1 ? `${stem} ${++number}` : stem;
  });
}
