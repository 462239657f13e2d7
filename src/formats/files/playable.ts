import type { Download } from '../../model/download';
import { typeOfName } from './file-types';

/** Whether it is sound or video, by its name or else by the server's word. */
export function mediaKindOf({ name, version, isPart }: Download): 'audio' | 'video' | undefined {
  if (isPart) return undefined;
  // Playlists have types of sound too.
  const stated = /^(audio|video)\/(?!.*(mpegurl|scpls|dash))/.exec(version?.type ?? '')?.[1];
  const kind = typeOfName(name) ?? stated;
  return kind === 'audio' || kind === 'video' ? kind : undefined;
}
