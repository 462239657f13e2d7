import { counted } from '../../../text/units';
import { query } from '../../client/send';
import { notices } from '../../state/notices.svelte';
import type { Row } from '../../state/row';

export async function copyLinks(rows: Row[]): Promise<void> {
  const links = await query('links', { rows });
  const text = await navigator.clipboard.writeText(links.join('\n')).then(
    () => `Copied ${counted(links.length, 'link')}.`,
    () => 'The browser refused to copy. Export results has the links too.',
  );
  notices.show({ text });
}
