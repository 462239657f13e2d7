import { notices, type Notice } from '../../../ui/state/notices.svelte';

const NOTE = 'keepbytes-note';

/** Loads the app at `link`, where it shows the notice. */
export function reloadWith(link: URL, notice: Pick<Notice, 'text' | 'failure'>): void {
  sessionStorage.setItem(NOTE, JSON.stringify(notice));
  location.replace(link);
}

export function showNote(): void {
  const note = sessionStorage.getItem(NOTE);
  sessionStorage.removeItem(NOTE);
  if (note) notices.show(JSON.parse(note));
}
