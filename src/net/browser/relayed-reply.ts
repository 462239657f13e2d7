import type { FileRequest, Reply } from '../../engine/ports';
import { bodyOf, readerOf } from '../../engine/reply';
import type { Bytes } from '../../lib/bytes';
import { hostOf } from '../../model/link';
import { ProblemError } from '../../model/problem';
import { HEAD_HEADER, type FailureReason, type HostHead, type RelayFailure } from '../../model/net/relay';

const FORMATS: Record<string, string> = {
  gzip: 'gzip',
  'x-gzip': 'gzip',
  deflate: 'deflate',
  br: 'brotli',
  zstd: 'zstd',
};

/** A Wi-Fi portal gives a certificate for its own name. The rest is mended by restarting the proxy or the relay. */
const RETRYABLE: FailureReason[] = ['certificate-name', 'placeholder-address', 'proxy-down', 'proxy-setting'];

type Request = Omit<FileRequest, 'signal'>;
type Body = Pick<Reply, 'read' | 'slice'>;
type OnRead = (received: number) => void;

/** Rebuilds the host's reply from the relay's answer to a POST. */
export function relayedReply(request: Request, response: Response, onRead?: OnRead): Reply {
  const head = JSON.parse(decodeURIComponent(response.headers.get(HEAD_HEADER) ?? '')) as
    HostHead | RelayFailure;
  const headers = 'failure' in head ? {} : head.headers;
  const body = bodyOf(response, 'content-encoding' in headers ? {} : request, headers['content-length']);
  return hostReply(request, head, body, onRead);
}

export function hostReply(
  request: Request,
  head: HostHead | RelayFailure,
  body: Body,
  onRead?: OnRead,
): Reply {
  if ('failure' in head) throw problemFor(head, hostOf(request.url));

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
  };
}

function problemFor({ failure, reason }: RelayFailure, host: string): ProblemError {
  if (failure === 'refused') return new ProblemError({ kind: 'relay-refused', host });
  if (failure === 'other')
    return new ProblemError({ kind: 'relay-failed', host, reason }, !reason || RETRYABLE.includes(reason));
  if (failure === 'cut') return new ProblemError({ kind: 'connection-cut', host }, true);
  return new ProblemError(navigator.onLine ? { kind: 'host-down', host } : { kind: 'offline' }, true);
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
  return readerOf(encoded.pipeThrough(new DecompressionStream(format as CompressionFormat)));
}
