// Answers a sound or video element's requests from storage, whether or not the download is finished.
import mime from 'mime';
import { readAsking, type Asking } from '../../engine/read/asking';
import { mediaKindOf } from '../../formats/files/playable';
import { MiB, type Bytes } from '../../lib/bytes';
import type { Range } from '../../lib/range';
import type { EngineCommands, Performers } from '../../model/command';
import { isFreed, type Download } from '../../model/download';
import { playingQueryOf } from '../../model/playing';
import { DamagedError } from '../../model/read-errors';

export interface ServePorts extends Pick<Asking, 'storage' | 'onChange' | 'by'> {
  commands: Pick<Performers<EngineCommands>, 'askRanges' | 'damaged'>;
}

export type MediaRequest = Pick<Request, 'url' | 'headers'> & { destination: string };

/** A player asks again for the rest. So no reply stays open for long, which would hold up an update of the worker. */
const LONGEST_REPLY = 16 * MiB;

const NEVER_A_PAGE = {
  'x-content-type-options': 'nosniff',
  'content-security-policy': "default-src 'none'; sandbox",
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
};

/** Another site reaches a worker only by opening its address as a page or frame, and those are refused. */
export async function serveMedia(ports: ServePorts, request: MediaRequest): Promise<Response> {
  const refusal = (status: number, headers = {}): Response =>
    new Response(null, { status, headers: { ...NEVER_A_PAGE, ...headers } });
  if (request.destination !== 'video' && request.destination !== 'audio') return refusal(403);
  const { searchParams } = new URL(request.url);
  const record = async (): Promise<Download | undefined> =>
    (await ports.storage.downloads([searchParams.get('key') ?? '']))[0];
  const download = await record();
  if (!download || !mediaKindOf(download)) return refusal(404);
  const isGone = isFreed(download) || download.status.problem?.kind === 'changed';
  if (isGone || playingQueryOf(download) !== String(searchParams)) return refusal(410);

  const asked = request.headers.get('range');
  const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(asked ?? 'bytes=0-') ?? [];
  const [start, askedEnd] = [Number(first), last ? Number(last) + 1 : Infinity];
  if (download.stored.length === 0 && download.total === undefined) {
    // The length comes with the first bytes.
    await new Response(bodyOf(ports, download, { start: 0, end: 1 })).arrayBuffer();
  }
  const { total } = (await record()) ?? download;
  if (!(start < Math.min(askedEnd, total ?? 1)))
    return refusal(416, total === undefined ? {} : { 'content-range': `bytes */${total}` });

  const isPartial = asked !== null && total !== undefined;
  const end = isPartial ? Math.min(askedEnd, total, start + LONGEST_REPLY) : (total ?? Infinity);
  return new Response(bodyOf(ports, { ...download, total }, { start, end }), {
    status: isPartial ? 206 : 200,
    headers: {
      ...NEVER_A_PAGE,
      'content-type': typeOf(download),
      ...(total !== undefined && { 'accept-ranges': 'bytes', 'content-length': String(end - start) }),
      ...(isPartial && { 'content-range': `bytes ${start}-${end - 1}/${total}` }),
    },
  });
}

function typeOf({ name, version }: Download): string {
  const isMedia = (type?: string | null): boolean => /^(audio|video)\/[\w.-]+$/.test(type ?? '');
  return [mime.getType(name), version?.type].find(isMedia) ?? 'application/octet-stream';
}

function bodyOf({ commands, ...ports }: ServePorts, download: Download, range: Range): ReadableStream<Bytes> {
  const left = new AbortController();
  const parts = readAsking({ ...ports, askRanges: commands.askRanges, signal: left.signal }, download, range);
  return new ReadableStream(
    {
      async pull(controller) {
        const { done, value } = await parts.next().catch(async (error: unknown) => {
          if (error instanceof DamagedError) await commands.damaged(error.chunk);
          throw error;
        });
        if (done) controller.close();
        else controller.enqueue(value);
      },
      async cancel() {
        left.abort();
        await parts.return(undefined);
      },
    },
    // Nothing is fetched for a player that has read enough.
    { highWaterMark: 0 },
  );
}
