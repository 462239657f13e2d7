// A request as `net/node` makes it, and its reply as the host sent it, whether or not the relay stands between.
import type { FileRequest, Reply } from '../engine/ports';
import { readerOf } from '../engine/reply';
import { rangeHeader } from '../formats/http/http-range';
import type { Bytes } from '../lib/bytes';
import type { FailureReason, HostHead, RelayFailure, RelayRequest } from '../model/net/relay';
import { ProblemError } from '../model/problem';

const FORMATS: Record<string, string> = {
  gzip: 'gzip',
  'x-gzip': 'gzip',
  deflate: 'deflate',
  br: 'brotli',
  zstd: 'zstd',
};

/** A Wi-Fi portal gives a certificate for its own name. The rest is mended by restarting the proxy or the relay. */
const RETRYABLE: FailureReason[] = ['certificate-name', 'placeholder-address', 'proxy-down', 'proxy-setting'];

export type Request = Omit<FileRequest, 'signal'>;
export type Body = Pick<Reply, 'read' | 'slice' | 'recycle'>;
export type OnRead = (received: number) => void;

export function describe({
  url,
  method,
  body,
  range,
  headers,
  referrer,
}: Omit<FileRequest, 'signal'>): RelayRequest {
  if (url.startsWith('ftp')) {
    const slice = range && { start: range.start, end: range.end === Infinity ? undefined : range.end };
    return { url, headers: { ...headers }, slice };
  }
  return {
    url,
    method,
    body,
    headers: {
      ...(referrer && { referer: referrer }),
      ...headers,
      'accept-encoding': 'identity',
      ...(range && { range: rangeHeader(range) }),
    },
  };
}

export function rawReply(request: Request, head: HostHead, body: Body, onRead?: OnRead): Reply {
  const headers = new Map(Object.entries(head.headers));
  const bodiless = request.method === 'HEAD' || head.status === 204 || head.status === 304;
  const length = bodiless ? 0 : Number(headers.get('content-length'));
  // The relay sends only so far ahead of what is read, and a Blob is read once it is whole.
  if (body.slice) onRead?.(length);
  let read = counted(body.read, length, body.slice ? undefined : onRead);

  // As in a browser, an encoding that is no compression (`identity`, `UTF-8`) leaves the bytes as they are.
  const encodings = headers.get('content-encoding')?.toLowerCase().split(',') ?? [];
  const formats = encodings.flatMap((name) => FORMATS[name.trim()] ?? []);
  if (formats.length > 0 && !bodiless && !request.range && !request.keepEncoding) {
    read = formats.reduceRight(decompress, read);
    headers.delete('content-encoding');
    headers.delete('content-length');
  }
  return {
    status: head.status,
    url: request.url,
    header: (name) => headers.get(name),
    showsAllHeaders: true,
    showsEnd: head.showsEnd,
    route: 'relay',
    read,
    slice: body.slice,
    recycle: body.recycle,
  };
}

export function problemFor({ failure, reason }: RelayFailure, host: string, isOnline = true): ProblemError {
  if (failure === 'refused') return new ProblemError({ kind: 'relay-refused', host });
  if (failure === 'other')
    return new ProblemError({ kind: 'relay-failed', host, reason }, !reason || RETRYABLE.includes(reason));
  if (failure === 'cut') return new ProblemError({ kind: 'connection-cut', host }, true);
  return new ProblemError(isOnline ? { kind: 'host-down', host } : { kind: 'offline' }, true);
}

/** The relay ends a cut body cleanly, so that every byte of it arrives. The count reveals the cut. */
function counted(read: Reply['read'], length: number, onRead?: OnRead): Reply['read'] {
  let received = 0;
  return async () => {
    const bytes = await read().catch((error: unknown) => {
      // Past the announced length, only a clean end shows how long the file is.
      const isOverrun = received > length && error instanceof TypeError;
      throw isOverrun ? new ProblemError({ kind: 'overrun', announced: length }) : error;
    });
    received += bytes?.length ?? 0;
    if (bytes) onRead?.(received);
    if (!bytes && received < length) throw new TypeError('The host closed the connection early');
    return bytes;
  };
}

function decompress(read: Reply['read'], format: string): Reply['read'] {
  const encoded = new ReadableStream<Bytes>({
    async pull(controller) {
      const bytes = await read();
      if (bytes) controller.enqueue(bytes);
      else controller.close();
    },
  });
  return readerOf(encoded.pipeThrough(new DecompressionStream(format as 'gzip')));
}
