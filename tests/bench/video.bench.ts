import path from 'node:path';
import { expect, GiB, MiB, test } from '../browser/support';
import { copyOut } from '../browser/support/saved-files';
import { removeFolder } from '../servers/files';
import { decoded, ffmpeg, makeDash, makeStream, unpackDash } from '../servers/streams';
import { inFreshBrowser } from './support/contenders';
import { peakMemory } from './support/processes';
import { interleaved, report } from './support/rounds';
import { secondsFromClick, secondsOf } from './support/timing';
import { requireDiskFor } from './support/whole-job';

/** Below 1, for a quick trial. */
const SCALE = Number(process.env.BENCH_SCALE ?? 1);

for (const [format, list] of [
  ['HLS', 'index.m3u8'],
  ['DASH', 'index.mpd'],
  ['HLS over HTTP/2', 'index.m3u8'],
])
  test(`video: 1,000 seconds of ${format} in segments of one, with 100 ms before each reply`, async ({
    appHost,
    files,
    link,
    nginx,
  }) => {
    const options = { seconds: 1000 * SCALE };
    const source =
      format !== 'DASH'
        ? await makeStream(files.root, 'talk', options)
        : await unpackDash(await makeDash(files.root, 'talk', options));
    const expected = await decoded(source);
    const urlOn = async (options = {}) =>
      (await link(await nginx(options), { line: () => ({ delayMs: 100 }) })).url({ name: `talk/${list}` });
    // ffmpeg speaks no HTTP/2.
    const url = await urlOn();
    const own = format === 'HLS over HTTP/2' ? await urlOn({ tls: true, http2: true }) : url;
    const copy = path.join(files.root, 'copy.mp4');
    const { keepbytes, peer } = await interleaved({
      keepbytes: () =>
        inFreshBrowser(appHost.url, async (app) => {
          await app.fill(own);
          const download = await secondsFromClick(app.button('Download'), '[data-state=complete]');
          const save = await secondsFromClick(app.row().button('Save'), '[data-state=saved]');
          expect(await decoded(await copyOut(app.page, 'talk.mp4', copy))).toEqual(expected);
          return { download, save };
        }),
      peer: async () => ({ seconds: await secondsOf(() => ffmpeg(`-i ${url} -c copy ${copy}`)) }),
    });
    report('× ffmpeg -c copy', peer.seconds / (keepbytes.download + keepbytes.save));
  });

test('video: memory at 4 GiB and at 1 GiB', async ({ appHost, files, nginx }) => {
  requireDiskFor(4 * GiB * SCALE);
  const server = await nginx();
  // Four seconds of noise, at about 1 MiB a second, repeated.
  const clip = await files.write('clip.mp4', '');
  await ffmpeg(
    `-f lavfi -i color=s=320x240:r=25:d=4,noise=alls=100:allf=t -f lavfi -i sine=d=4
    -c:v libx264 -preset ultrafast -g 25 -b:v 8M -maxrate 8M -bufsize 2M -c:a aac ${clip.path}`,
  );
  const peakFor = async (size: number) => {
    const list = await files.write('film/index.m3u8', '');
    await ffmpeg(
      `-stream_loop -1 -i ${clip.path} -t ${size / MiB} -c copy -f hls -hls_time 4 -hls_playlist_type vod ${list.path}`,
    );
    return inFreshBrowser(appHost.url, async (app, chromium) => {
      await app.fill(server.url(list));
      const seconds = { download: 0, save: 0 };
      const peak = await peakMemory(chromium.pid, async () => {
        seconds.download = await secondsFromClick(app.button('Download'), '[data-state=complete]');
        await removeFolder(path.dirname(list.path));
        seconds.save = await secondsFromClick(app.row().button('Save'), '[data-state=saved]');
      });
      expect(await app.row().stored()).toBeGreaterThan(0.9 * size);
      return { ...seconds, MiB: peak / MiB };
    });
  };
  const { small, large } = await interleaved({
    small: () => peakFor(GiB * SCALE),
    large: () => peakFor(4 * GiB * SCALE),
  });
  report('× the memory at 1 GiB', large.MiB / small.MiB);
});
