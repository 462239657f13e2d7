import type { Download, FileSpec } from '../download';
import type { TrackKind, VideoChoice } from './playlist';

/** What a group has when its downloads are the segments of one video. */
export interface Video {
  /** Where it goes in the chosen folder: empty, or a subfolder with its `/`. */
  prefix: string;
  seconds: number;
  tracks: { kind: TrackKind; language?: string }[];
}

export interface VideoCommands {
  /** Puts the video in place of the row `url`, which offers a choice. */
  chooseVideo(input: { key: string; choice: VideoChoice }): void;
  /** Refused with `other-file` unless the link leads to the video that is stored. */
  replaceVideoLink(input: { id: string; link: FileSpec }): void;
  startVideoOver(input: { id: string }): void;
}

/** A row that is about to become a video, or to offer a choice. */
export function isUnreadPlaylist({ listed, status: { problem } }: Download): boolean {
  return listed && problem?.kind === 'playlist' && problem.format === 'hls';
}
