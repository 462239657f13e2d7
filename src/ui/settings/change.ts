import type { Settings } from '../../model/settings';
import { send } from '../client/send';

export function change(changes: Partial<Settings>): Promise<void> {
  return send('changeSettings', { changes });
}
