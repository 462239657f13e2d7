// One record for each thing that servers do wrong. The browser tests and the peer comparison both run this table.
import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import type { Proof } from '../../src/model/download';
import type { Problem } from '../../src/model/problem';
import {
  changing,
  cutAfter,
  dropped,
  firstThen,
  forAWhile,
  honest,
  ignoring,
  midway,
  misplacing,
  moving,
  NEW_DATE,
  NEW_VERSION,
  NO_VALIDATORS,
  OLD_DATE,
  page,
  rangeOf,
  redirect,
  rotating,
  withHeaders,
  withoutRanges,
  type Asked,
  type Behaviour,
} from './faults-behaviour';
import { altered, diskImage, noise, PICTURE, text, zipOf } from './faults-content';
import { LASTING } from './faults-lasting';

/** `finish` is the right bytes with no click. `ask` is `blocked`, with a cause, and every stored byte kept. */
export interface Expected {
  outcome: 'finish' | 'ask' | 'finish-or-ask';
  /** Any of these, where it finishes. */
  proof?: Proof[];
  /** Any of these, where it asks. */
  problem?: Problem['kind'][];
  /** No reply can reveal the fault, so the bytes may be wrong. */
  undetectable?: boolean;
}

export interface Fault {
  name: string;
  /** A fresh server, since many faults keep count. `next` is the file after `change`. */
  serve(file: Buffer, next: Buffer): Behaviour;
  expected: Expected;
  /** Where the outcome differs with only `Access-Control-Allow-Origin: *`, or through the relay. */
  hidden?: Expected;
  relayed?: Expected;
  /** The link's path and query. */
  path?: string;
  size?: number;
  content?(size: number): Buffer;
  /** The file's second version. */
  change?(file: Buffer): Buffer;
  /** Bytes that arrived before the fault are not fetched again. */
  resumes?: boolean;
  /** Every byte is sent at least twice, since only a second reading can vouch for it. */
  readsTwice?: boolean;
  /** What the server sends is itself not the file: a mix of two versions, or damaged. */
  tears?: boolean;
  /** Fewer copies of the file than this are read. Only the simulation can count that exactly. */
  mostSent?: number;

  /** No request follows the first refusal sooner than this, where Retry-After is visible. */
  waitsMs?: number;
  /** The saved name ends in this. */
  extension?: string;
}

export type Sight = 'exposed' | 'hidden' | 'relayed';

export function expectedOf(fault: Fault, sight: Sight): Expected {
  return (sight !== 'exposed' && fault[sight]) || fault.expected;
}

/** The file, what it changes to, and a server for both. */
export function stage(
  fault: Fault,
  size = fault.size ?? 2_000_003,
): { file: Buffer; next: Buffer; behaviour: Behaviour } {
  const file = (fault.content ?? noise)(size);
  const next = fault.change?.(file) ?? file;
  return { file, next, behaviour: fault.serve(file, next) };
}

const finish = (...proof: Proof[]): Expected => ({ outcome: 'finish', proof });
const ask = (...problem: Problem['kind'][]): Expected => ({ outcome: 'ask', problem });
const CONSISTENT = finish('consistent');
const RIGHT_OR_ASK: Expected = { ...CONSISTENT, outcome: 'finish-or-ask' };

const part = (file: Buffer, fraction: number): number => Math.ceil(file.length * fraction);
const blockStart = (file: Buffer, offset: number): number => offset - (offset % part(file, 1 / 48));
const another = (file: Buffer): Buffer => noise(file.length, 'another');
const twoSectors = (file: Buffer): Buffer => altered(file, [0.21, 0.83], part(file, 1 / 6000));
const nineSectors = (file: Buffer): Buffer =>
  altered(file, [0.03, 0.11, 0.23, 0.33, 0.47, 0.58, 0.66, 0.79, 0.91], 512);
const dated = (file: Buffer, ms: number, etag?: string): Behaviour =>
  honest(file, { etag, 'last-modified': new Date(ms).toUTCString() });
/** Two versions under one old date look the same to a page that cannot see their tags. */
const UNSEEN: Expected = { ...RIGHT_OR_ASK, undetectable: true };
const loginPage = () => page(200, 'Sign in to use this network');
const interrupted = (file: Buffer, during: Parameters<typeof forAWhile>[1], ms = 2500): Behaviour =>
  midway(file, honest(file), forAWhile(ms, during, honest(file)));

const RANGES: Fault[] = [
  {
    name: 'a range gets 200 and the whole file',
    serve: (file) => midway(file, ignoring('range', honest(file))),
    expected: CONSISTENT,
  },
  {
    name: 'ranges work, then get 200 and the whole file',
    serve: (file) => midway(file, honest(file), withoutRanges(file)),
    expected: CONSISTENT,
  },
  {
    name: 'a range gets 200 and only the slice',
    serve: (file) =>
      midway(
        file,
        changing(honest(file), (reply) =>
          withHeaders({ ...reply, status: 200 }, { 'content-range': undefined }),
        ),
      ),
    expected: CONSISTENT,
  },
  {
    name: 'a range gets 206 and the whole file',
    serve: (file) =>
      midway(
        file,
        moving(honest(file), () => [0, Infinity]),
      ),
    expected: CONSISTENT,
  },
  {
    name: '206 starts before the offset',
    serve: (file) =>
      midway(
        file,
        moving(honest(file), (start, end) => [Math.max(0, start - part(file, 1 / 3000)), end]),
      ),
    expected: CONSISTENT,
  },
  {
    name: 'ranges are widened to whole blocks',
    serve: (file) =>
      midway(
        file,
        moving(honest(file), (start, end) => [
          blockStart(file, start),
          end === Infinity ? end : blockStart(file, end - 1) + part(file, 1 / 48),
        ]),
      ),
    expected: CONSISTENT,
  },
  {
    name: '206 covers less than was asked',
    serve: (file) =>
      midway(
        file,
        moving(honest(file), (start, end) => [start, Math.min(end, start + part(file, 0.11))]),
      ),
    expected: CONSISTENT,
  },
  {
    name: 'Content-Range is written `bytes=0-9/10`',
    serve: (file) =>
      midway(
        file,
        changing(honest(file), (reply) =>
          withHeaders(reply, { 'content-range': reply.headers['content-range']?.replace(' ', '=') }),
        ),
      ),
    expected: CONSISTENT,
    resumes: true,
  },
  {
    name: 'Content-Range ends one too high',
    serve: (file) =>
      midway(
        file,
        changing(honest(file), (reply) =>
          withHeaders(reply, {
            'content-range': reply.headers['content-range']?.replace(
              /-(\d+)/,
              (_, last) => `-${Number(last) + 1}`,
            ),
          }),
        ),
      ),
    expected: CONSISTENT,
    resumes: true,
  },
  {
    name: 'Content-Range gives no total',
    serve: (file) =>
      midway(
        file,
        changing(honest(file), (reply) =>
          withHeaders(reply, { 'content-range': reply.headers['content-range']?.replace(/\d+$/, '*') }),
        ),
      ),
    expected: CONSISTENT,
    resumes: true,
  },
  {
    name: 'Content-Range is missing',
    serve: (file) => midway(file, honest(file, { 'content-range': undefined })),
    expected: CONSISTENT,
    resumes: true,
  },
  {
    name: 'a large offset wraps to 0',
    serve: (file) =>
      midway(
        file,
        moving(honest(file), (start, end) => (start > part(file, 0.3) ? [0, end - start] : [start, end])),
      ),
    expected: RIGHT_OR_ASK,
  },
  {
    name: 'a large offset wraps to 0 under a correct Content-Range',
    serve: (file) =>
      midway(
        file,
        misplacing(file, (start) => (start > part(file, 0.3) ? 0 : start)),
      ),
    expected: RIGHT_OR_ASK,
  },
  {
    name: 'a disk image, mostly zeros',
    content: diskImage,
    serve: (file) => midway(file, honest(file)),
    expected: CONSISTENT,
  },
  {
    name: 'a disk image whose ranges slide back to a block',
    content: diskImage,
    serve: (file) =>
      midway(
        file,
        moving(honest(file), (start, end) => [
          blockStart(file, start),
          end - start + blockStart(file, start),
        ]),
      ),
    expected: CONSISTENT,
    hidden: RIGHT_OR_ASK,
  },
  {
    name: 'a disk image whose large offsets wrap',
    content: diskImage,
    serve: (file) =>
      midway(
        file,
        moving(honest(file), (start, end) => [
          start % part(file, 0.35),
          end - start + (start % part(file, 0.35)),
        ]),
      ),
    expected: RIGHT_OR_ASK,
  },
  {
    name: '416 with an error body, for a while',
    serve: (file) => interrupted(file, () => page(416)),
    expected: RIGHT_OR_ASK,
  },
  { name: '416 for an empty file', size: 0, serve: (file) => honest(file), expected: CONSISTENT },
  {
    name: '416 without CORS headers for an empty file',
    size: 0,
    serve: (file) => (asked) => ({ ...honest(file)(asked), bare: !!rangeOf(asked) }),
    expected: CONSISTENT,
  },
  {
    name: 'HEAD is refused',
    serve: (file) => midway(file, (asked) => (asked.method === 'HEAD' ? page(405) : honest(file)(asked))),
    expected: CONSISTENT,
    resumes: true,
  },
];

const IDENTITY: Fault[] = [
  {
    name: 'replaced by a file of the same size',
    change: another,
    serve: (file, next) => midway(file, honest(file), honest(next, NEW_VERSION)),
    expected: ask('changed'),
  },
  {
    name: 'replaced by a file of the same size, with no validator',
    change: another,
    serve: (file, next) => midway(file, honest(file, NO_VALIDATORS), honest(next, NO_VALIDATORS)),
    expected: ask('changed'),
  },
  {
    name: 'replaced by a shorter file, with the same date',
    change: (file) => another(file).subarray(0, part(file, 0.7)),
    serve: (file, next) => midway(file, honest(file), honest(next)),
    expected: ask('changed'),
  },
  {
    name: 'replaced on a server without ranges or validators',
    change: twoSectors,
    serve: (file, next) =>
      midway(file, withoutRanges(file, NO_VALIDATORS), withoutRanges(next, NO_VALIDATORS)),
    expected: ask('changed'),
  },
  {
    name: 'one byte changes, and the date with it',
    change: (file) => altered(file, [0.21]),
    serve: (file, next) => midway(file, honest(file), honest(next, { 'last-modified': NEW_DATE })),
    expected: ask('changed'),
  },
  {
    name: 'two sectors change, and a stale If-Range is ignored',
    change: twoSectors,
    serve: (file, next) => midway(file, honest(file), ignoring('if-range', honest(next, NEW_VERSION))),
    expected: ask('changed'),
  },
  {
    name: 'two sectors change, and only an ETag says so',
    change: twoSectors,
    serve: (file, next) =>
      midway(
        file,
        honest(file, { 'last-modified': undefined }),
        honest(next, { ...NEW_VERSION, 'last-modified': undefined }),
      ),
    expected: ask('changed'),
  },
  {
    name: 'any If-Range gets a 200',
    serve: (file) =>
      midway(file, (asked) => (asked.headers['if-range'] ? withoutRanges : honest)(file)(asked)),
    expected: CONSISTENT,
    resumes: true,
  },
  {
    name: 'each CDN node has its own ETag',
    serve: (file) =>
      midway(file, rotating(...[1, 2, 3].map((node) => honest(file, { etag: `"node-${node}"` })))),
    expected: CONSISTENT,
    resumes: true,
    mostSent: 2,
  },
  {
    name: 'replaced, with a new ETag and the same date and length',
    change: nineSectors,
    serve: (file, next) => midway(file, honest(file), honest(next, { etag: '"second"' })),
    expected: ask('changed'),
    hidden: UNSEEN,
  },
  {
    name: 'two backends take turns, each with its own version and ETag',
    change: nineSectors,
    serve: (file, next) => midway(file, rotating(honest(file), honest(next, { etag: '"second"' }))),
    expected: RIGHT_OR_ASK,
    hidden: UNSEEN,
  },
  {
    name: 'two backends take turns, with no validator',
    change: nineSectors,
    serve: (file, next) => midway(file, rotating(honest(file, NO_VALIDATORS), honest(next, NO_VALIDATORS))),
    expected: RIGHT_OR_ASK,
  },
  {
    name: 'the ETag differs on every reply',
    serve(file) {
      let count = 0;
      return midway(file, (asked) =>
        honest(file, { etag: `"${count++}"`, 'last-modified': undefined })(asked),
      );
    },
    expected: CONSISTENT,
    readsTwice: true,
  },
  {
    name: 'overwritten in place during the only reply',
    tears: true,
    change: nineSectors,
    serve(file, next) {
      const torn = Buffer.concat([file.subarray(0, part(file, 0.5)), next.subarray(part(file, 0.5))]);
      return firstThen(withoutRanges(torn), withoutRanges(next, NEW_VERSION));
    },
    expected: RIGHT_OR_ASK,
  },
  {
    name: 'a new file is overwritten in place during the only reply',
    tears: true,
    change: nineSectors,
    serve(file, next) {
      const torn = Buffer.concat([file.subarray(0, part(file, 0.5)), next.subarray(part(file, 0.5))]);
      let began: number;
      return ignoring(
        'range',
        firstThen(
          (asked) => dated(torn, (began = asked.now) - 5000)(asked),
          (asked) => dated(next, began)(asked),
        ),
      );
    },
    expected: RIGHT_OR_ASK,
  },
  {
    name: 'replaced once, while Last-Modified keeps moving',
    change: nineSectors,
    serve: (file, next) =>
      midway(
        file,
        (asked) => dated(file, asked.now)(asked),
        (asked) => dated(next, asked.now)(asked),
        1500,
      ),
    expected: ask('changed'),
  },
  {
    name: 'replaced within the second that its date names',
    change: nineSectors,
    serve(file, next) {
      let made: number;
      return midway(
        file,
        (asked) => dated(file, (made ??= asked.now))(asked),
        (asked) => dated(next, made)(asked),
      );
    },
    expected: ask('changed'),
  },
  {
    name: 'a redirector picks another mirror each time',
    serve(file) {
      const dates = [OLD_DATE, NEW_DATE, 'Thu, 05 Mar 2020 12:45:00 GMT'];
      const pick = rotating(
        ...dates.map(
          (_, mirror) =>
            ({ path }: Asked) =>
              redirect(`/mirror-${mirror}${path}`),
        ),
      );
      return midway(file, (asked) => {
        const mirror = /^\/mirror-(\d)/.exec(asked.path)?.[1];
        if (!mirror) return pick(asked);
        return honest(file, { etag: `"mirror-${mirror}"`, 'last-modified': dates[Number(mirror)] })(asked);
      });
    },
    expected: CONSISTENT,
    resumes: true,
  },
  {
    name: 'the ETag is weak',
    serve: (file) => midway(file, honest(file, { etag: 'W/"first"' })),
    expected: CONSISTENT,
    resumes: true,
  },
  {
    name: 'the ETag loses a `-gzip` suffix',
    serve: (file) => midway(file, honest(file, { etag: '"first-gzip"' }), honest(file)),
    expected: CONSISTENT,
    resumes: true,
  },
  {
    name: 'no validator',
    serve: (file) => midway(file, honest(file, NO_VALIDATORS)),
    expected: CONSISTENT,
    readsTwice: true,
  },
  {
    name: 'Last-Modified follows the clock',
    serve(file) {
      return midway(
        file,
        (asked) => dated(file, asked.now)(asked),
        (asked) => dated(file, asked.now + 1000)(asked),
        1000,
      );
    },
    expected: CONSISTENT,
    readsTwice: true,
  },
  {
    name: 'a login page comes midway',
    serve: (file) => interrupted(file, loginPage),
    expected: CONSISTENT,
    resumes: true,
  },
  {
    name: 'a redirect to a login page comes midway',
    serve: (file) => {
      const serve = interrupted(file, () => redirect('/login'));
      return (asked) => (asked.path === '/login' ? loginPage() : serve(asked));
    },
    expected: CONSISTENT,
    resumes: true,
  },
  {
    name: 'a login page is the very first reply',
    path: '/file.iso',
    serve: (file) => forAWhile(2500, loginPage, honest(file)),
    expected: CONSISTENT,
  },
];

const answering =
  (type: string, body: string, headers: Record<string, string> = {}): Behaviour =>
  () => ({
    status: 200,
    headers: { 'content-type': type, 'content-length': `${Buffer.byteLength(body)}`, ...headers },
    body: Buffer.from(body),
  });

const STAND_INS: Fault[] = [
  ...['/backup.7z.001', '/driver.run', '/reads.fastq', '/s/Xk3pQ9', '/view.php'].map((path): Fault => ({
    name: `a login page for \`${path}\``,
    path,
    serve: () => loginPage,
    expected: ask('page-instead'),
  })),
  {
    name: 'a script’s error for an `.iso`',
    path: '/disk.iso',
    serve: () => answering('text/html', '<br /><b>Fatal error</b>: Allowed memory size exhausted'),
    expected: ask('page-instead'),
  },
  {
    name: 'a JSON error for a `.zip`',
    path: '/data.zip',
    serve: () => answering('application/json', '{"message":"Quota used up"}'),
    expected: ask('error-instead'),
  },
  {
    name: 'an XML error for a `.csv`',
    path: '/table.csv',
    serve: () => answering('application/xml', '<?xml version="1.0"?><Error><Code>SlowDown</Code></Error>'),
    expected: ask('error-instead'),
  },
  {
    name: 'a DASH playlist',
    path: '/talk.mpd',
    serve: () => answering('application/dash+xml', '<?xml version="1.0"?>\n<MPD type="static"></MPD>'),
    // The engine stops at the playlist, and the app then finds no video in it.
    expected: ask('playlist', 'video-refused'),
  },
  {
    name: 'only the first reply is a page',
    path: '/get',
    serve: (file) => firstThen(loginPage, honest(file)),
    expected: CONSISTENT,
  },
  {
    name: 'only the first reply is a notice',
    path: '/export',
    serve: (file) => firstThen(answering('text/plain', 'Your file is being prepared.'), honest(file)),
    expected: CONSISTENT,
  },
];

/** Replies from the start of the file announce `length`; other ranges are answered correctly. */
const announcing =
  (file: Buffer, length: number): Behaviour =>
  (asked) =>
    (rangeOf(asked)?.start ? honest(file) : withoutRanges(file, { 'content-length': `${length}` }))(asked);

const LENGTHS: Fault[] = [
  {
    name: 'the connection closes early',
    serve: (file) => midway(file, honest(file)),
    expected: CONSISTENT,
    resumes: true,
  },
  {
    name: 'every connection is cut after 50 KB',
    size: 600_011,
    serve: (file) => changing(honest(file), (reply) => cutAfter(reply, part(file, 1 / 12))),
    expected: CONSISTENT,
  },
  {
    name: 'no length',
    serve: (file) => withoutRanges(file, { 'content-length': undefined }),
    expected: CONSISTENT,
    readsTwice: true,
  },
  {
    name: 'no length, and the connection closes early',
    serve: (file) => midway(file, withoutRanges(file, { 'content-length': undefined })),
    expected: CONSISTENT,
  },
  ...Object.entries({ '': honest, ', with no ranges': withoutRanges }).map(([more, serve]): Fault => ({
    name: `no length, closed at 40%, then 503 for 8 s${more}`,
    serve: (file) =>
      firstThen(
        withoutRanges(file.subarray(0, part(file, 0.4)), { 'content-length': undefined }),
        forAWhile(8000, () => page(503), serve(file, { 'content-length': undefined })),
      ),
    expected: CONSISTENT,
  })),
  {
    name: 'a ZIP is made anew for each request',
    path: '/folder.zip',
    size: 1_000_003,
    serve(file) {
      let count = 0;
      const later = (asked: Asked) =>
        withoutRanges(noise(file.length + ++count, `${count}`), {
          ...NO_VALIDATORS,
          'content-length': undefined,
        })(asked);
      return firstThen(withoutRanges(file, { ...NO_VALIDATORS, 'content-length': undefined }), later);
    },
    expected: CONSISTENT,
  },
  {
    name: 'a report is made anew for each request, and opens alike',
    size: 1_000_003,
    serve(file) {
      let count = 0;
      const headers = { ...NO_VALIDATORS, 'content-length': undefined };
      return firstThen(withoutRanges(file, headers), (asked) =>
        withoutRanges(altered(file, [0.5 + ++count / 100]), headers)(asked),
      );
    },
    expected: CONSISTENT,
  },
  {
    name: '2 KB is announced as 825 bytes',
    size: 2048,
    serve: (file) => announcing(file, part(file, 825 / 2048)),
    expected: CONSISTENT,
  },
  {
    name: '2 KB is announced as 825 bytes, with no validator',
    size: 2048,
    serve: (file) =>
      changing(announcing(file, part(file, 825 / 2048)), (reply) => withHeaders(reply, NO_VALIDATORS)),
    expected: CONSISTENT,
  },
  {
    name: '2 KB is announced as 825 bytes, with no ranges',
    size: 2048,
    serve: (file) => withoutRanges(file, { 'content-length': `${part(file, 825 / 2048)}` }),
    expected: { ...RIGHT_OR_ASK, undetectable: true },
    relayed: ask('overrun'),
  },
  {
    name: 'a large file is announced as length 0',
    serve: (file) => announcing(file, 0),
    expected: RIGHT_OR_ASK,
  },
  {
    name: 'HEAD gives the gzipped length',
    path: '/table.csv',
    content: text,
    serve(file) {
      const packed = withoutRanges(gzipSync(file), { 'content-encoding': 'gzip', etag: 'W/"first"' });
      return midway(file, (asked) =>
        (!rangeOf(asked) && asked.headers['accept-encoding']?.includes('gzip') ? packed : honest(file))(
          asked,
        ),
      );
    },
    expected: CONSISTENT,
  },
  {
    name: 'ranges are cut from the gzip stream',
    path: '/table.csv',
    content: text,
    serve(file) {
      const packed = gzipSync(file);
      return midway(packed, honest(packed, { 'content-encoding': 'gzip' }));
    },
    expected: CONSISTENT,
  },
  {
    name: 'a `.tar.gz` is sent with `Content-Encoding: gzip`',
    path: '/source.tar.gz',
    content: (size) => gzipSync(text(size)),
    serve: (file) => honest(file, { 'content-encoding': 'gzip', 'content-type': 'application/x-tar' }),
    expected: { ...RIGHT_OR_ASK, problem: ['unpacked'] },
    relayed: CONSISTENT,
  },
  {
    name: 'the body never ends',
    serve: (file) =>
      changing(withoutRanges(file, { 'content-length': undefined }), (reply) => ({
        ...reply,
        ending: 'endless',
      })),
    expected: ask('endless'),
  },
  {
    name: 'far more is sent than Content-Range announced',
    serve: (file) =>
      changing(honest(file, { 'content-length': undefined }), (reply) => ({ ...reply, ending: 'endless' })),
    expected: ask('overrun'),
    hidden: ask('overrun', 'endless'),
  },
];

const SIGNED_PATH = '/file.bin?Expires=1583229600&Signature=first';

/** The link redirects to a signed one, whose signature stops working midway. */
function resigning(file: Buffer, refusal: ReturnType<Behaviour>): Behaviour {
  const signing =
    (signature: string): Behaviour =>
    (asked) => {
      if (!asked.path.includes('Signature=')) return redirect(`/signed${asked.path}?Signature=${signature}`);
      return asked.path.endsWith(signature) ? honest(file)(asked) : refusal;
    };
  return midway(file, signing('first'), signing('second'));
}

const limited = (retryAfter: (now: number, until: number) => string | undefined) => (file: Buffer) =>
  interrupted(
    file,
    ({ now }, until) => page(429, undefined, { 'retry-after': retryAfter(now, until) }),
    4000,
  );

const REFUSALS = { 401: 'login-needed', 403: 'forbidden', 404: 'not-found', 410: 'gone' } as const;

const AVAILABILITY: Fault[] = [
  {
    name: 'a signed link expires, and the original redirects afresh',
    serve: (file) => resigning(file, page(403, 'Request has expired')),
    expected: CONSISTENT,
    resumes: true,
  },
  {
    name: 'a signed link expires without CORS headers, and the original redirects afresh',
    serve: (file) => resigning(file, { ...page(400, 'ExpiredToken'), bare: true }),
    expected: CONSISTENT,
    resumes: true,
  },
  {
    name: 'a signed link expires for good',
    path: SIGNED_PATH,
    serve: (file) => midway(file, honest(file), () => page(403, 'Request has expired')),
    expected: ask('link-expired'),
  },
  {
    name: '429 with Retry-After in seconds',
    serve: limited((now, until) => `${Math.ceil((until - now) / 1000)}`),
    expected: CONSISTENT,
    waitsMs: 4000,
  },
  {
    name: '429 with Retry-After as a date',
    serve: limited((_, until) => new Date(until + 1000).toUTCString()),
    expected: CONSISTENT,
    waitsMs: 4000,
  },
  { name: '429 without Retry-After', serve: limited(() => undefined), expected: CONSISTENT },
  {
    name: 'the third connection gets 503',
    size: 8_000_009,
    serve: (file) => (asked) => (asked.open >= 2 ? page(503) : honest(file)(asked)),
    expected: CONSISTENT,
  },
  {
    name: '500 for a while',
    size: 8_000_009,
    serve: (file) => interrupted(file, () => page(500)),
    expected: CONSISTENT,
    resumes: true,
  },
  {
    name: '502 without CORS headers for a while',
    size: 8_000_009,
    serve: (file) => interrupted(file, () => ({ ...page(502), bare: true })),
    expected: CONSISTENT,
    resumes: true,
  },
  {
    name: 'a connection stalls at 99%',
    serve(file) {
      let stalled = false;
      return changing(honest(file), (reply, { method }) => {
        const before = part(file, 0.99) - reply.offset!;
        if (stalled || method === 'HEAD' || before <= 0 || before >= reply.body.length) return reply;
        stalled = true;
        return { ...cutAfter(reply, before), ending: 'stall' };
      });
    },
    expected: CONSISTENT,
  },
  {
    name: 'the network goes away and returns',
    size: 8_000_009,
    serve: (file) => interrupted(file, dropped, 8000),
    expected: CONSISTENT,
    resumes: true,
  },
  {
    name: '403 with the Retry-After that every reply has',
    serve: () => () => page(403, undefined, { 'retry-after': '60' }),
    expected: ask('forbidden'),
  },
  {
    name: 'one connection at a time, and another gets 403',
    size: 4_000_037,
    serve(file) {
      let lastAt = 0;
      return midway(file, (asked) => {
        if (asked.open || asked.now - lastAt < 100) return page(403);
        lastAt = asked.now;
        return honest(file)(asked);
      });
    },
    expected: CONSISTENT,
  },
  {
    name: 'the link works once',
    size: 4_000_037,
    serve: (file) => firstThen(honest(file), () => page(410)),
    expected: CONSISTENT,
  },
  ...[403, 404].map((status): Fault => ({
    name: `any Range gets ${status}`,
    serve: (file) => (asked) => (rangeOf(asked) ? page(status) : withoutRanges(file)(asked)),
    expected: CONSISTENT,
  })),
  ...Object.entries(REFUSALS).flatMap(([status, kind]): Fault[] => [
    { name: `${status} from the start`, serve: () => () => page(Number(status)), expected: ask(kind) },
    {
      name: `${status} midway`,
      serve: (file) => midway(file, honest(file), () => page(Number(status))),
      expected: ask(kind),
    },
  ]),
];

const SIGN_IN_FORM = `<!DOCTYPE html><html><head><title>Welcome</title><style>${' '.repeat(9000)}</style></head><body><form><input type="password"></form></body></html>`;
const FATAL_ERROR = Buffer.from('<br />\n<b>Fatal error</b>: Maximum execution time exceeded<br />\n');
const ATTACHED = { 'content-disposition': 'attachment' };
const SCRIPTED = { ...NO_VALIDATORS, 'content-length': undefined };
const base64Of = (algorithm: string, file: Buffer): string =>
  createHash(algorithm).update(file).digest('base64');

/** The link leads to `first` until the connection is cut. Then that is gone, and it leads to `second`. */
function relinking(file: Buffer, next: Buffer, first: string, second: string, etag?: string): Behaviour {
  const at =
    (place: string, version: Buffer): Behaviour =>
    (asked) => {
      if (asked.path === place) return honest(version, { etag })(asked);
      return asked.path === first ? page(404) : redirect(place);
    };
  return midway(file, at(first, file), at(second, next));
}

const PROMISES: Fault[] = [
  ...Object.entries({
    'no ETag': ['/v1/x', '/v2/x', undefined],
    'an ETag made of both': ['/v1/x', '/v2/x', '"5e5e2aa0-1e8483"'],
    'the version in the query': ['/x?v=1', '/x?v=2', undefined],
  } as const).map(([more, [first, second, etag]]): Fault => ({
    name: `the link moves on to another version of one size and date, with ${more}`,
    path: '/latest',
    change: nineSectors,
    serve: (file, next) => relinking(file, next, first, second, etag),
    expected: ask('changed'),
  })),
  {
    name: 'the link moves on to the same file at another address',
    path: '/latest',
    serve: (file) => relinking(file, file, '/a/x', '/b/x'),
    expected: CONSISTENT,
    mostSent: 1.6,
  },
  {
    name: 'replaced, under the placeholder ETag that every file has',
    change: nineSectors,
    serve(file, next) {
      const headers = { ...NO_VALIDATORS, etag: `"${'0'.repeat(32)}-1"` };
      return midway(file, honest(file, headers), honest(next, headers));
    },
    expected: ask('changed'),
  },
  {
    name: 'replaced, under a placeholder date and an ETag made of it',
    change: nineSectors,
    serve(file, next) {
      const headers = { etag: '"1-1e8483"', 'last-modified': 'Thu, 01 Jan 1970 00:00:01 GMT' };
      return midway(file, honest(file, headers), honest(next, headers));
    },
    expected: ask('changed'),
  },
  {
    name: 'a gzip content encoding ends halfway, once',
    path: '/table.csv',
    content: text,
    serve(file) {
      const packed = gzipSync(file);
      const sending = (body: Buffer) =>
        withoutRanges(body, { 'content-encoding': 'gzip', 'content-length': undefined });
      const unranged = firstThen(sending(packed.subarray(0, part(packed, 0.5))), sending(packed));
      return (asked) => (rangeOf(asked) ? sending(packed) : unranged)(asked);
    },
    expected: RIGHT_OR_ASK,
  },
  {
    name: 'the file is still being written',
    serve(file) {
      let looks = 0;
      return (asked) => {
        const written = file.subarray(0, part(file, 0.2 + 0.05 * looks++));
        return dated(written, asked.now, `"size-${written.length}"`)(asked);
      };
    },
    expected: ask('growing'),
    hidden: { ...RIGHT_OR_ASK, problem: ['changed', 'growing'] },
  },
  ...Object.entries({ zip: zipOf, 'tar.gz': (size: number) => gzipSync(noise(size)) }).map(
    ([extension, content]): Fault => ({
      name: `a script always dies halfway through a \`.${extension}\``,
      path: `/folder.${extension}`,
      content,
      tears: true,
      serve: (file) =>
        withoutRanges(Buffer.concat([file.subarray(0, part(file, 0.5)), FATAL_ERROR]), SCRIPTED),
      expected: ask('no-end'),
    }),
  ),
  ...Object.entries({
    'x-goog-hash': (file: Buffer) => `crc32c=n03x6A==, md5=${base64Of('md5', file)}`,
    'x-amz-checksum-sha256': (file: Buffer) => base64Of('sha256', file),
  }).map(([header, valueOf]): Fault => ({
    name: `a proxy flips a byte, and \`${header}\` has the right hash`,
    tears: true,
    serve: (file) => honest(altered(file, [0.3]), { [header]: valueOf(file) }),
    expected: ask('checksum-mismatch'),
    hidden: UNSEEN,
  })),
  {
    name: 'an object store’s checksum is one of its parts’ checksums',
    serve: (file) =>
      honest(file, {
        'x-amz-checksum-sha256': base64Of('sha256', noise(64)),
        'x-amz-checksum-type': 'COMPOSITE',
      }),
    expected: CONSISTENT,
  },
  {
    name: 'an `.iso` redirects to a picture',
    path: '/disk.iso',
    serve: () => (asked) =>
      asked.path === '/no-hotlinking.png'
        ? { ...honest(PICTURE, { 'content-type': 'image/png' })(asked), offset: undefined }
        : redirect('/no-hotlinking.png'),
    expected: ask('other-kind'),
  },
  {
    name: 'an attached `.zip` is a line of text',
    path: '/data.zip',
    serve: () => answering('application/zip', 'Download limit reached', ATTACHED),
    expected: ask('error-instead'),
  },
  {
    name: 'an attached `.csv` is a sign-in page',
    path: '/table.csv',
    serve: () => answering('text/csv', SIGN_IN_FORM, ATTACHED),
    expected: ask('page-instead'),
  },
  {
    name: 'a page redirects to a sign-in form',
    path: '/report.html',
    serve: () => (asked) =>
      asked.path === '/gate' ? answering('text/html', SIGN_IN_FORM)(asked) : redirect('/gate'),
    expected: ask('page-instead'),
  },
  ...Object.entries({ 'length 0': withoutRanges, '416': honest }).map(([how, serve]): Fault => ({
    name: `a cold cache says that an \`.iso\` is empty, by ${how}`,
    path: '/disk.iso',
    serve: (file) => forAWhile(3000, serve(Buffer.alloc(0)), honest(file)),
    expected: CONSISTENT,
  })),
  {
    name: 'an `.iso` stays empty',
    path: '/disk.iso',
    serve: () => withoutRanges(Buffer.alloc(0)),
    expected: ask('other-kind'),
  },
];

const HOSTILE_NAMES = {
  'zero-width and direction marks': 'in\u200bvoice\u202efdp.zip',
  'a colon and other signs': 'a:b*c?"d<e>|.zip',
  'a path that climbs': '../..\\up/../evil.zip',
  'a Windows device': 'CON.zip',
  'trailing dots': 'report.zip. . .',
  '300 characters': `${'é'.repeat(296)}.zip`,
};

/** The name is in the link too, for where Content-Disposition is hidden. */
export const NAME_FAULTS: Fault[] = Object.entries(HOSTILE_NAMES).map(([kind, name]) => {
  const encoded = encodeURIComponent(name).replaceAll('*', '%2A');
  return {
    name: `the name has ${kind}`,
    path: `/${encoded}`,
    size: 5000,
    serve: (file) => honest(file, { 'content-disposition': `attachment; filename*=UTF-8''${encoded}` }),
    expected: CONSISTENT,
    extension: '.zip',
  };
});

export const TRANSFER_FAULTS = {
  Ranges: RANGES,
  Identity: IDENTITY,
  'Something else in place of the file': STAND_INS,
  'Not what the name or a validator promises': PROMISES,
  'Length and encoding': LENGTHS,
  Availability: [...AVAILABILITY, ...LASTING],
};

export const FAULTS: Fault[] = [...Object.values(TRANSFER_FAULTS).flat(), ...NAME_FAULTS];
