import { lazily, type Family } from '../family';
import type { PlayingCommands } from '../interface/playing';

export const playing: Family<PlayingCommands, object> = (context) => ({
  commands: lazily(async () => (await import('./commands')).playingCommands(context))('play'),
  queries: {},
});
