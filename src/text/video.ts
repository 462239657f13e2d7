import type { SourcePage } from '../model/download';
import type { Problem } from '../model/problem';
import { VIDEO_LIMITS, type VideoRefusal } from '../model/jobs/playlist';
import type { VideoNote } from '../model/jobs/survey';
import { counted, formatCount } from './units';

export function refusalOf({ reason, detail }: Extract<Problem, { kind: 'video-refused' }>): string {
  const { segments, playlistMiB, options } = VIDEO_LIMITS;
  const texts: Record<VideoRefusal, string> = {
    live: 'This is a live stream, which has no end to download up to.',
    drm: 'This video is protected by DRM, which KeepBytes does not get round.',
    'sample-aes': 'This video is encrypted with SAMPLE-AES, the method of DRM.',
    gap: 'The playlist says that all of the video is missing.',
    nested: 'These playlists name each other, or further playlists, and no video.',
    'too-long': `This playlist is past the limit of ${formatCount(segments)} segments, ${options} qualities and languages, or ${playlistMiB} MiB.`,
    malformed: `This playlist cannot be used: ${detail}.`,
  };
  return texts[reason];
}

export function segmentFaultOf({ fault, number, count }: Extract<Problem, { kind: 'bad-segment' }>): string {
  if (fault === 'drm') return refusalOf({ kind: 'video-refused', reason: 'drm' });
  if (fault === 'no-key')
    return 'The video is encrypted, and the link to its key gives something that is no key.';
  const faults: Record<typeof fault, string> = {
    unreadable: 'is not a piece of a video, or does not fit its key',
    short: 'is cut short',
    misplaced: 'does not follow on from the one before it',
    'too-large': `is past the limit of ${VIDEO_LIMITS.segmentMiB} MiB`,
  };
  return `Segment ${formatCount(number)} of ${formatCount(count)} ${faults[fault]}, so the video would have a gap.`;
}

/** The quality that was chosen from a playlist, or else the one that a page states for the link. */
export function qualityWords({ quality, page }: { quality?: string; page?: SourcePage }): string[] {
  if (quality) return [quality.replace(/(?<=\dp),.*|^Video,? ?/, '')].filter(Boolean);
  return page?.height ? [`${page.height}p`] : [];
}

export function noteOf(note: VideoNote): string {
  const { name } = note;
  const others =
    'count' in note && note.count > 1
      ? ` The same goes for ${counted(note.count - 1, 'other segment')}.`
      : '';
  switch (note.reason) {
    case 'gaps': {
      const named = note.gaps.map(({ start, end }) => `from ${clockOf(start)} to ${clockOf(end)}`);
      const more = note.count - named.length;
      return `It has no ${name} ${named.join(', ')}${more ? `, and in ${counted(more, 'more place')}` : ''}.`;
    }
    case 'marked-missing':
      return `The playlist marks ${counted(Math.ceil(note.seconds), 'second')} of the ${name} as missing.`;
    case 'absent':
      return `The stream declares ${name}, and has none.`;
    case 'unsupported':
      return `A track in ${name} is left out, since it is neither pictures nor sound that KeepBytes knows.`;
    case 'no-subtitles':
      return `The subtitles (${name}) are left out: the host does not give them in a form that can be read.`;
    case 'no-sound':
      return 'The sound that was chosen is left out: the host no longer has its playlist.';
    case 'unended':
      return 'The playlist does not mark its end, so the video may be longer than it lists.';
    case 'some-subtitles':
      return `Some of the subtitles (${name}) are left out: the host does not give them.`;
    case 'out-of-step':
      return `The stream has more ${name} than fits the other tracks, so they may be out of sync.`;
    case 'as-it-is':
      return `KeepBytes cannot put this stream${name && ` (${name})`} in an MP4 unchanged, so it is saved as it came. VLC and mpv play it.`;
    case 'several-files':
      return `Its ${name} changes on the way, so it is saved as ${counted(note.count, 'file')}.`;
    case 'missing':
      return `Segment ${name} is left out.${others}`;
    case 'shorter':
      return `Segment ${name} is shorter than its playlist says.${others}`;
    case 'jumps':
      return `The timestamps jump after segment ${name}, so the stream may lack something there.${others}`;
  }
}

/** As a player shows it, to a tenth of a second: `1:02:03.5`. */
function clockOf(seconds: number): string {
  const [, days = '', time = ''] =
    /(\d\d)T(.{10})/.exec(new Date(Math.round(seconds * 10) * 100).toISOString()) ?? [];
  return (days === '01' ? '' : `${Number(days) - 1} d `) + time.replace(/^00:0?|^0|\.0$/g, '');
}
