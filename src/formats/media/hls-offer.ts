// What a master playlist lets the user choose, and the playlists that a choice stands for.
import type { Quality, TrackKind, VideoChoice, VideoOption } from '../../model/jobs/playlist';
import type { Attributes, MasterPlaylist } from './hls';

export interface TrackLink {
  kind: TrackKind;
  url: string;
  language?: string;
  /** The playlist says that it has sound. */
  hasSound?: boolean;
}

type Variant = MasterPlaylist['variants'][number];

const SOUND_CODEC = /^\s*(mp4a|[ae]c-3|opus|flac)/i;

/** The best first. */
export function qualitiesIn(master: MasterPlaylist, seconds = 0): Quality[] {
  return [...variantsById(master)].map(([id, variant]) => {
    const rate = Number(variant['AVERAGE-BANDWIDTH'] ?? variant.BANDWIDTH) || 0;
    const options = (type: RenditionType): VideoOption[] =>
      [...renditionsOf(master, variant, type)].map(([id, { NAME, LANGUAGE }]) => ({
        id,
        label: NAME && LANGUAGE ? `${NAME} (${LANGUAGE})` : (NAME ?? LANGUAGE ?? 'Unnamed'),
      }));
    return {
      id,
      ...qualityOf({ height: sidesOf(variant)[1], isSound: isSoundOnly(variant), rate, seconds }),
      audio: options('AUDIO'),
      subtitles: options('SUBTITLES'),
    };
  });
}

export function qualityOf(stated: {
  height?: number;
  isSound: boolean;
  rate: number;
  seconds: number;
}): Pick<Quality, 'label' | 'bytes' | 'height' | 'isSound'> {
  const { height, isSound, rate, seconds } = stated;
  const size = height ? `${height}p` : isSound ? 'Sound only' : 'Video';
  return {
    label: rate ? `${size}, ${Math.round(rate / 1000)} kbit/s` : size,
    bytes: Math.round((rate * seconds) / 8) || undefined,
    height,
    isSound,
  };
}

/** Browsers and many phones cannot play it, so other sound comes first. */
export function isDolby(codecs = ''): boolean {
  return /\b[ae]c-[34]/i.test(codecs);
}

/** Undefined where the playlist no longer offers it. */
export function tracksFor(master: MasterPlaylist, choice: VideoChoice): TrackLink[] | undefined {
  const variant = variantsById(master).get(choice.quality);
  if (!variant) return undefined;
  const hasSound = variant.CODECS?.split(',').some((codec) => SOUND_CODEC.test(codec));
  const tracks: TrackLink[] = [{ kind: 'main', url: variant.URI, hasSound }];
  const wanted = [
    ...(choice.audio === undefined ? [] : [['audio', 'AUDIO', choice.audio] as const]),
    ...choice.subtitles.map((id) => ['subtitles', 'SUBTITLES', id] as const),
  ];
  for (const [kind, type, id] of wanted) {
    const rendition = renditionsOf(master, variant, type).get(id);
    if (!rendition) return undefined;
    // A rendition without a link is the sound inside the variant's own segments.
    if (rendition.URI && rendition.URI !== variant.URI)
      tracks.push({ kind, url: rendition.URI, language: rendition.LANGUAGE ?? rendition.NAME });
  }
  return tracks;
}

/** Variants that are alike but for their links are spare copies, and the first stands for them. */
function variantsById({ variants, renditions }: MasterPlaylist): Map<string, Variant> {
  const pixels = (variant: Variant): number => sidesOf(variant).reduce((area, side) => area * side, 1);
  const isRendition = ({ URI }: Variant): boolean =>
    renditions.some((rendition) => rendition.TYPE === 'AUDIO' && rendition.URI === URI);
  const own = variants.filter((variant) => !isRendition(variant));
  const sorted = (own.length > 0 ? own : variants).toSorted(
    (a, b) =>
      Number(isSoundOnly(a)) - Number(isSoundOnly(b)) ||
      pixels(b) - pixels(a) ||
      Number(isDolby(a.CODECS)) - Number(isDolby(b.CODECS)) ||
      Number(b.BANDWIDTH) - Number(a.BANDWIDTH) ||
      0,
  );
  return firstOfEach(sorted, ({ RESOLUTION, BANDWIDTH, CODECS }) => [RESOLUTION, BANDWIDTH, CODECS].join());
}

type RenditionType = 'AUDIO' | 'SUBTITLES';

function renditionsOf(
  master: MasterPlaylist,
  variant: Variant,
  type: RenditionType,
): Map<string, Attributes> {
  const own = master.renditions
    .filter((rendition) => rendition.TYPE === type && rendition['GROUP-ID'] === variant[type])
    .sort((a, b) => Number(b.DEFAULT === 'YES') - Number(a.DEFAULT === 'YES'));
  return firstOfEach(own, ({ NAME, LANGUAGE }) => [NAME, LANGUAGE].join());
}

export function firstOfEach<T>(items: T[], idOf: (item: T) => string): Map<string, T> {
  const byId = new Map<string, T>();
  for (const item of items) if (!byId.has(idOf(item))) byId.set(idOf(item), item);
  return byId;
}

function sidesOf({ RESOLUTION = '' }: Variant): number[] {
  return /^(\d+)x(\d+)$/i.exec(RESOLUTION)?.slice(1).map(Number) ?? [];
}

function isSoundOnly({ CODECS = '' }: Variant): boolean {
  return CODECS.split(',').every((codec) => SOUND_CODEC.test(codec));
}
