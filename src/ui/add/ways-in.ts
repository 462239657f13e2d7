import { view } from '../state/view.svelte';
import { adding, importFiles } from './adding';
import { draft } from './draft.svelte';

interface LaunchQueue {
  setConsumer(consume: (launch: { files: FileSystemFileHandle[] }) => void): void;
}

/** A Metalink is a few kilobytes; anything past this is for Import, which refuses what is too large. */
const MOST_IN_THE_BOX = 5_000_000;

/** `?url=`, the bookmarklet, the share target and an opened Metalink. These only ever fill the box. */
export function takeLinksFromOutside(): void {
  const query = new URLSearchParams(location.search);
  // Android shares a link as `text`, and a title is never one unless nothing else came.
  const shared = ['url', 'text', 'title'].map((name) => query.getAll(name).join('\n')).find(Boolean);
  if (shared) {
    offer(shared);
    history.replaceState(null, '', location.pathname);
  }
  (window as { launchQueue?: LaunchQueue }).launchQueue?.setConsumer(async ({ files }) => {
    for (const handle of files) {
      const file = await handle.getFile();
      if (file.size <= MOST_IN_THE_BOX)
        await adding(async ({ readFileText }) => offer(await readFileText(file)));
      else draft.notes = [`${file.name} is too large to show in the box. Open it with Import.`];
    }
  });
}

function offer(text: string): void {
  draft.append(text);
  draft.notes = ['This came from outside KeepBytes. Nothing is fetched until you press Download.'];
}

export function onPaste(event: ClipboardEvent): void {
  if (!isTyping(event.target)) take(event, event.clipboardData);
}

export function onDrop(event: DragEvent): void {
  const intoPicker = event.target instanceof HTMLInputElement && event.target.type === 'file';
  if (!intoPicker && (event.dataTransfer?.files.length || !isTyping(event.target)))
    take(event, event.dataTransfer);
}

function take(event: Event, data: DataTransfer | null): void {
  if (!data) return;
  event.preventDefault();
  if (document.querySelector('dialog[open]')) return;
  const address = data.getData('text/uri-list');
  const html = address ? '' : htmlWithLinks(data);
  const text = address || data.getData('text/plain');
  // A dragged image comes as both a link and a file; a file from the desktop may come with its `file:` address.
  const files = html || /^https?:/.test(text) ? [] : [...data.files];
  if (files.length === 0 && !html && !text.trim()) return;
  view.tab = 'files';
  if (files.length > 0) void importFiles(files);
  else void adding(({ addText, linksIn }) => addText(linksIn(html) || text));
}

/** Links copied from a web page come as their words, with the addresses only in the HTML beside them. */
function htmlWithLinks(data: DataTransfer | null): string {
  const html = data && !data.getData('text/plain').includes('://') ? data.getData('text/html') : '';
  return /<a(rea)?\s[^<>]*href="?(https?|ftp):/i.test(html) ? html : '';
}

export function onPasteIntoBox(event: ClipboardEvent): void {
  const html = htmlWithLinks(event.clipboardData);
  if (!html) return;
  event.preventDefault();
  void import('./add-links').then(({ linksIn }) => draft.append(linksIn(html)));
}

function isTyping(target: EventTarget | null): boolean {
  return target instanceof Element && target.matches(':read-write');
}
