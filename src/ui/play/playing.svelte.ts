import type { Download } from '../../model/download';
import type { VideoGroup } from '../../model/jobs/group';

/** What the player shows, as it was when Play was pressed. */
export const playing = new (class {
  current = $state.raw<Download | VideoGroup>();
})();
