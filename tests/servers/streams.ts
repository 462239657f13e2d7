// HLS and DASH streams made by ffmpeg, and what ffmpeg decodes from a file.
import { execFile } from 'node:child_process';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { program } from './programs';

export async function ffmpeg(args: string, cwd?: string) {
  const words = args.match(/"[^"]*"|\S+/g)!.map((word) => word.replaceAll('"', ''));
  const options = { cwd, maxBuffer: 2 ** 28, encoding: 'buffer' } as const;
  return (await promisify(execFile)(program('ffmpeg'), ['-v', 'error', '-y', ...words], options)).stdout;
}

export interface StreamOptions {
  seconds?: number;
  size?: string;
  /** The hue, so that two videos can differ in nothing else. */
  hue?: number;
  /** More of ffmpeg's output options. */
  args?: string;
  output?: string;
  encrypted?: boolean;
}

const encoded = ({ seconds = 4, size = '96x64', hue = 0 }: StreamOptions) =>
  `-f lavfi -i testsrc2=s=${size}:r=10:d=${seconds},hue=h=${hue} -f lavfi -i sine=r=48000:d=${seconds}
  -c:v libx264 -preset veryfast -threads 1 -g 10 -sc_threshold 0 -c:a aac -b:a 32k`;

/** As `makeStream`. Returns the path of `index.mpd`. */
export async function makeDash(root: string, name: string, options: StreamOptions = {}) {
  const folder = path.join(root, name);
  await mkdir(folder, { recursive: true });
  await ffmpeg(
    `${encoded(options)} -keyint_min 10 -f dash -seg_duration 1 ${options.args ?? ''} index.mpd`,
    folder,
  );
  return path.join(folder, 'index.mpd');
}

/** What was packaged by `makeDash`, as one file. ffmpeg's own reader of manifests drops segments, or never ends. */
export async function unpackDash(manifest: string) {
  const folder = path.dirname(manifest);
  const names = (await readdir(folder)).sort(
    (a, b) => +b.startsWith('init') - +a.startsWith('init') || a.localeCompare(b, 'en', { numeric: true }),
  );
  let inputs = '';
  for (const stream of [0, 1]) {
    const own = names.filter((name) => name.includes(`stream${stream}`));
    await writeFile(
      path.join(folder, `${stream}.bin`),
      await Promise.all(own.map((name) => readFile(path.join(folder, name)))),
    );
    if (own.length > 0) inputs += ` -i ${stream}.bin`;
  }
  await ffmpeg(`-copyts ${inputs} -c copy whole.nut`, folder);
  return path.join(folder, 'whole.nut');
}

/** A small video in segments of one second, with B-frames. Returns the path of `index.m3u8`. */
export async function makeStream(root: string, name: string, options: StreamOptions = {}) {
  const { args = '', output = 'index.m3u8', encrypted } = options;
  const folder = path.join(root, name);
  await mkdir(folder, { recursive: true });
  if (encrypted) {
    await writeFile(path.join(folder, 'secret.key'), '0123456789abcdef');
    await writeFile(path.join(folder, 'key.txt'), 'secret.key\nsecret.key\n');
  }
  await ffmpeg(
    `${encoded(options)}
    -f hls -hls_time 1 -hls_playlist_type vod ${encrypted ? '-hls_key_info_file key.txt' : ''} ${args} ${output}`,
    folder,
  );
  return path.join(folder, 'index.m3u8');
}

export async function rewrite(file: string, change: (text: string) => string) {
  await writeFile(file, change(await readFile(file, 'utf8')));
}

const inputOf = (file: string) => `${file.endsWith('.m3u8') ? '-allowed_extensions ALL' : ''} -i "${file}"`;

/** The hash of each frame. */
export async function framesOf(file: string, before = '') {
  const args = `${before} ${inputOf(file)} -map 0:v:0 -fps_mode passthrough -autoscale 0 -f framemd5 -`;
  return Array.from(String(await ffmpeg(args)).matchAll(/^0,.*, (\w+)$/gm), ([, hash]) => hash!);
}

/** The frames, the number of sound samples, and how far the sound starts ahead of them, to a hundredth of a second. */
export async function decoded(file: string) {
  const [frames, sound, packets] = await Promise.all([
    framesOf(file),
    ffmpeg(`${inputOf(file)} -map 0:a:0 -ac 1 -f s16le -`),
    ffmpeg(`${inputOf(file)} -map 0:v:0 -map 0:a:0 -c copy -f framecrc -`).then(String),
  ]);
  const [pictures = 0, audio = 0] = [0, 1].map((stream) => {
    const scale = new RegExp(`^#tb ${stream}: 1/(\\d+)`, 'm').exec(packets)![1];
    return Number(new RegExp(`^${stream},[^,]*,([^,]*)`, 'm').exec(packets)![1]) / Number(scale);
  });
  return { frames, samples: sound.length / 2, lead: Math.round((pictures - audio) * 100) / 100 + 0 };
}

/** Each stream's frames: their hashes, and their times from the file's first. With `-c copy`, its packets. */
export async function streamsOf(file: string, args = '') {
  const text = String(
    await ffmpeg(
      `-copyts ${inputOf(file)} -map 0:v? -map 0:a? -fps_mode passthrough -enc_time_base -1 -autoscale 0 ${args} -f framemd5 -`,
    ),
  );
  const streams = Array.from(text.matchAll(/^#tb (\d+): (\d+)\/(\d+)/gm), ([, index, over, under]) => {
    const rows = [...text.matchAll(new RegExp(`^${index},[^,]*,([^,]*),[^,]*,[^,]*, (\\w+)`, 'gm'))];
    return { hashes: rows.map((row) => row[2]!), times: rows.map((row) => (+row[1]! * +over!) / +under!) };
  });
  const origin = Math.min(...streams.flatMap(({ times }) => times));
  return streams.map(({ hashes, times }) => ({ hashes, times: times.map((time) => time - origin) }));
}
