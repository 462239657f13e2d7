import type { SaveRequest } from '../../app/interface/saving';
import type { Download } from '../../model/download';
import type { Group } from '../../model/jobs/group';
import { send } from '../client/send';

type How = Omit<SaveRequest, 'row'>;

export function saveDownload({ key }: Download, how: How = { to: 'file' }): Promise<void> {
  return send('save', { row: { kind: 'download', id: key }, ...how });
}

export function saveJob({ id }: Group, how: How): Promise<void> {
  return send('save', { row: { kind: 'group', id }, ...how });
}
