import { AwsV4Signer } from 'aws4fetch';
import { DomUtils } from 'htmlparser2';
import type { FileRequest, Reply } from '../../engine/ports';
import { checkCount } from '../../formats/lists/link-set';
import { isUnended, parseXml } from '../../formats/web/markup';
import { percentDecoded } from '../../formats/links/percent';
import { KiB } from '../../lib/bytes';
import type { Listing } from '../../model/jobs/listing';
import { problemOf, ProblemError } from '../../model/problem';
import type { S3Settings } from '../../model/settings';
import type { Handler, HandlerContext } from '../handler';
import { fetchText } from '../lookup';
import { readUpTo } from '../../engine/reply';
import { encodePath, lastSegment } from '../url-path';

type Xml = Parameters<typeof DomUtils.getElementsByTagName>[1];
type ListPage = (query: Record<string, string>) => Promise<{ objects: S3Object[]; next: string }>;

interface S3Object {
  key: string;
  size: number;
}

const BAD_KEYS = /^(InvalidAccessKeyId|SignatureDoesNotMatch|ExpiredToken|InvalidToken)$/;

export function createS3(): Handler {
  /** By bucket, as learnt from a request that went to the wrong one. */
  const regions = new Map<string, string>();

  async function request(asked: FileRequest, context: HandlerContext, mayMove = true): Promise<Reply> {
    const { s3 } = context.settings;
    const link = new URL(asked.url);
    const region = regions.get(link.host) ?? (s3.region || 'us-east-1');
    const url = httpLink(link, s3, region);
    const headers = s3.accessKeyId ? await signature(url, s3, region) : {};
    const reply = await context.send({ ...asked, url, headers });
    if (![301, 400, 401, 403].includes(reply.status)) return { ...reply, url: asked.url, singleUse: true };

    const error = parseXml(new TextDecoder().decode((await readUpTo(reply, 64 * KiB)).bytes));
    if (textOf(error, 'Code') === 'InvalidObjectState')
      throw new ProblemError({ kind: 'archived', bucket: link.host });
    const home = reply.header('x-amz-bucket-region') ?? textOf(error, 'Region');
    if (mayMove && /^[a-z\d-]+$/.test(home) && home !== region) {
      regions.set(link.host, home);
      return request(asked, context, false);
    }
    if (
      BAD_KEYS.test(textOf(error, 'Code')) ||
      reply.status === 401 ||
      (reply.status === 403 && !s3.accessKeyId)
    )
      throw new ProblemError({ kind: 'keys-needed', bucket: link.host });
    return { ...reply, url: asked.url, singleUse: true };
  }

  return {
    name: 'S3',
    schemes: ['s3'],
    request,
    expand(url, context) {
      // Keys are pasted as the AWS command prints them, where `?` and `#` are ordinary characters.
      const key = percentDecoded((url.pathname + url.search + url.hash).slice(1));
      return list(url.host, key, async (query) => {
        const search = new URLSearchParams({ 'list-type': '2', 'encoding-type': 'url', ...query });
        const link = `s3://${url.host}/?${search.toString().replaceAll('+', '%20')}`;
        return readListPage((await fetchText((asked) => request(asked, context), link)).text);
      });
    },
  };
}

function httpLink({ host: bucket, pathname, search }: URL, { endpoint }: S3Settings, region: string): string {
  // S3 reads a bare `+` in a path as a space.
  const rest = encodePath(percentDecoded(pathname)) + search;
  if (endpoint) return `${endpoint}/${bucket}${rest}`;
  const aws = `s3.${region}.amazonaws.com`;
  // AWS's certificate covers one label, so a bucket with a dot in its name goes in the path.
  return /^[a-z\d-]+$/.test(bucket) ? `https://${bucket}.${aws}${rest}` : `https://${aws}/${bucket}${rest}`;
}

/** In headers, not in the query, so that it goes to the endpoint's origin alone. */
async function signature(url: string, keys: S3Settings, region: string): Promise<Record<string, string>> {
  const { headers } = await new AwsV4Signer({ ...keys, url, region, service: 's3' }).sign();
  return Object.fromEntries(headers);
}

async function list(bucket: string, key: string, listPage: ListPage): Promise<Listing> {
  const linkTo = (name: string): string => `s3://${bucket}/${encodePath(name)}`;
  let prefix = key;
  if (key && !key.endsWith('/')) {
    const file = { url: linkTo(key), name: lastSegment(key) };
    // Many buckets let anyone read a key and nobody list them.
    const first = await listPage({ prefix: key, 'max-keys': '1' }).catch((error: unknown) => {
      if (!['keys-needed', 'forbidden'].includes(problemOf(error).kind)) throw error;
    });
    if (!first?.objects[0] || first.objects[0].key === key) return { file };
    if ((await listPage({ prefix: `${key}/`, 'max-keys': '1' })).objects.length > 0) prefix += '/';
  }

  const objects: S3Object[] = [];
  const tokens = new Set(['']);
  for (const token of tokens) {
    const page = await listPage({ prefix, ...(token && { 'continuation-token': token }) });
    objects.push(...page.objects.filter((object) => !object.key.endsWith('/')));
    checkCount(Math.max(objects.length, tokens.size));
    tokens.add(page.next);
  }
  // A URL resolves these segments, and would name another object.
  const unreachable = (object: S3Object): boolean => /(^|\/)\.\.?(\/|$)/.test(object.key);
  const pathOf = (object: S3Object): string => object.key.slice(prefix.lastIndexOf('/') + 1);
  return {
    id: linkTo(prefix),
    name: lastSegment(prefix) || bucket,
    files: objects
      .filter((object) => !unreachable(object))
      .map((object) => ({ url: linkTo(object.key), path: pathOf(object), size: object.size })),
    leftOut: objects
      .filter(unreachable)
      .map((object) => ({ path: pathOf(object), reason: 'no link can name it' })),
  };
}

function readListPage(text: string): Awaited<ReturnType<ListPage>> {
  const [page] = DomUtils.getElementsByTagName('ListBucketResult', parseXml(text));
  if (!page) throw new Error('The endpoint did not answer with a list of objects');
  if (isUnended(text, 'xml')) throw new Error('The endpoint’s list of objects breaks off');
  const next = textOf(page, 'NextContinuationToken');
  if (textOf(page, 'IsTruncated') === 'true' && !next)
    throw new Error('The endpoint lists only a first page');
  // A server that ignores `encoding-type` does not echo it.
  const encoded = textOf(page, 'EncodingType') === 'url';
  const objects = DomUtils.getElementsByTagName('Contents', page).map((entry) => {
    const key = textOf(entry, 'Key');
    return {
      key: encoded ? percentDecoded(key.replaceAll('+', ' ')) : key,
      size: Number(textOf(entry, 'Size')),
    };
  });
  return { objects, next };
}

function textOf(xml: Xml, tag: string): string {
  return DomUtils.textContent(DomUtils.getElementsByTagName(tag, xml, true, 1));
}
