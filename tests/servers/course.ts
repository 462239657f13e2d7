// A course whose lecture pages each name their video in another way.
import path from 'node:path';
import type { Files } from './files';
import { ffmpeg, makeStream } from './streams';

export const LECTURES = ['01 Introduction.mp4', '02 Sorting - why and how.mp4', '04 Wrap-up.mp4'];

/** The third lecture gets its address from a script alone. Each video is 64 or 32 high. */
export async function makeCourse(files: Files) {
  const master = await makeStream(files.root, 'cdn/1679091c', {
    seconds: 2,
    args: '-map 0 -map 1 -map 0 -map 1 -s:v:0 48x32 -master_pl_name master.m3u8 -var_stream_map "v:0,a:0 v:1,a:1"',
    output: 'v%v.m3u8',
  });
  const folder = path.dirname(master);
  await ffmpeg('-i v0.m3u8 -i v1.m3u8 -map 0 -c copy ../a-32p.mp4 -map 1 -c copy ../a-64p.mp4', folder);
  const page = (name: string, title: string, body: string) =>
    files.write(
      `course/${name}.html`,
      `<!doctype html><title>${title} | Algorithms</title><nav><a href="about.html">About</a></nav>${body}`,
    );
  await files.write(
    'course/index.html',
    `<!doctype html><title>Algorithms</title><nav><a href="about.html">About</a></nav><a href="d.html">Latest</a>
    <ol>${[...'abcd'].map((name) => `<li><a href="${name}.html">Watch</a>`).join('')}</ol>`,
  );
  await page('about', 'About', '<p>Who we are');
  await page(
    'a',
    'Lecture 1: Introduction',
    `<script>self.play?.({"file":"\\/cdn\\/1679091c\\/master.m3u8?v=1"})</script>`,
  );
  await page(
    'b',
    '2. Sorting: why and how?',
    '<video controls preload=none><source src="/cdn/a-32p.mp4"><source src="/cdn/a-64p.mp4"></video>',
  );
  await page('c', 'Graphs', '<div id="player"></div><script src="player.js"></script>');
  await files.write(
    'course/player.js',
    `for (const list of ['master', 'v1']) fetch('/cdn/1679091c/' + list + '.m3u8?v=3').then((reply) => reply.text())`,
  );
  await page('d', 'Wrap-up', '<iframe src="/embed/d.html"></iframe>');
  await files.write(
    'embed/d.html',
    '<!doctype html><title>Player</title><div data-hls="/cdn/1679091c/master.m3u8?v=4"></div>',
  );
  return { small: path.join(folder, 'v0.m3u8'), large: path.join(folder, 'v1.m3u8') };
}
