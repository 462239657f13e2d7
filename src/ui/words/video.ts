import type { Problem } from '../../model/problem';
import { VIDEO_LIMITS, type SegmentFault, type VideoRefusal } from '../../model/jobs/playlist';
import { formatCount } from '../../text/units';

export function refusalText({ reason, detail }: Extract<Problem, { kind: 'video-refused' }>): string {
  const { segments, playlistMiB, options } = VIDEO_LIMITS;
  const texts: Record<VideoRefusal, string> = {
    live: 'This is a live stream, which has no end to download up to. Try again once it is over, or use the link of its recording.',
    drm: 'This video is protected by DRM, which KeepBytes does not get round. Watch it in the site’s own player.',
    'sample-aes':
      'This video is encrypted with SAMPLE-AES, the method of DRM. KeepBytes takes only standard AES-128. Watch it in the site’s own player.',
    gap: 'The playlist says that some of the video is missing, so it could never be complete. Ask the site for a whole copy.',
    nested: 'These playlists name each other, or further playlists, and no video. Check the link.',
    'too-long': `This playlist is past the limit of ${formatCount(segments)} segments, ${options} qualities and languages, or ${playlistMiB} MiB. Look for a link to a part of the video.`,
    malformed: `This playlist cannot be used: ${detail}. Check the link.`,
  };
  return texts[reason];
}

export function faultText({ fault, number, count }: Extract<Problem, { kind: 'bad-segment' }>): string {
  const faults: Record<SegmentFault, string> = {
    unreadable: 'is not a piece of a video, or does not fit its key',
    short: 'is cut short',
    misplaced: 'does not follow on from the one before it',
    'too-large': `is past the limit of ${VIDEO_LIMITS.segmentMiB} MiB`,
  };
  return `Segment ${formatCount(number)} of ${formatCount(count)} ${faults[fault]}, so the video would have a gap. The rest is kept. Resume asks the server for it again.`;
}
