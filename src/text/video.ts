import type { Problem } from '../model/problem';
import { VIDEO_LIMITS, type SegmentFault, type VideoRefusal } from '../model/jobs/playlist';
import { formatCount } from './units';

export function refusalOf({ reason, detail }: Extract<Problem, { kind: 'video-refused' }>): string {
  const { segments, playlistMiB, options } = VIDEO_LIMITS;
  const texts: Record<VideoRefusal, string> = {
    live: 'This is a live stream, which has no end to download up to.',
    drm: 'This video is protected by DRM, which KeepBytes does not get round.',
    'sample-aes': 'This video is encrypted with SAMPLE-AES, the method of DRM.',
    gap: 'The playlist says that some of the video is missing, so it could never be complete.',
    nested: 'These playlists name each other, or further playlists, and no video.',
    'too-long': `This playlist is past the limit of ${formatCount(segments)} segments, ${options} qualities and languages, or ${playlistMiB} MiB.`,
    malformed: `This playlist cannot be used: ${detail}.`,
  };
  return texts[reason];
}

export function segmentFaultOf({ fault, number, count }: Extract<Problem, { kind: 'bad-segment' }>): string {
  const faults: Record<SegmentFault, string> = {
    unreadable: 'is not a piece of a video, or does not fit its key',
    short: 'is cut short',
    misplaced: 'does not follow on from the one before it',
    'too-large': `is past the limit of ${VIDEO_LIMITS.segmentMiB} MiB`,
  };
  return `Segment ${formatCount(number)} of ${formatCount(count)} ${faults[fault]}, so the video would have a gap.`;
}
