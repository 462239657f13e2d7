import type { Download, FileSpec, SourcePage } from '../download';
import type { TrackKind, VideoChoice } from './playlist';
import type { Survey, VideoNote } from './survey';

/** What a group has when its downloads are the segments of one video. */
export interface Video {
  /** Where it goes in the chosen folder: empty, or a subfolder with its `/`. */
  prefix: string;
  page?: SourcePage;
  /** The label of the quality that was chosen. */
  quality?: string;
  seconds: number;
  /** As the playlists declare them, with the number of their segments. */
  tracks: {
    kind: TrackKind;
    language?: string;
    hasSound?: boolean;
    segments?: number;
    /** What reading its playlist showed. */
    notes?: VideoNote[];
  }[];
  /** There is more than one quality, language or subtitle to choose. */
  hasChoices?: boolean;
  /** What can be saved, once every segment has arrived or failed. A video completed by version 0.2 has none. */
  survey?: Survey;
  leftOut?: VideoNote[];
}

export interface VideoCommands {
  /** Puts the video in place of the row `url`, which offers a choice. */
  chooseVideo(input: { key: string; choice: VideoChoice }): void;
  /** Refused with `other-file` unless the link leads to the video that is stored. */
  replaceVideoLink(input: { id: string; link: FileSpec }): void;
  startVideoOver(input: { id: string }): void;
  /** Adds a row that offers the video's qualities again. */
  chooseVideoAgain(input: { id: string }): void;
}

/** A row that is about to become a video, or to offer a choice. */
export function isUnreadPlaylist({ listed, status: { problem } }: Download): boolean {
  return listed && problem?.kind === 'playlist';
}
