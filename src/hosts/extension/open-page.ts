/** What the full page can be opened to do. No web page can open it, so these always come from the extension. */
export type PageTask =
  /** Opens the picker on a tab's links. */
  | { pick: string }
  | { reap: string }
  /** Looks a link of that page up, and adds it. It was the user's choice unless `supplied`. */
  | { link: string; page: string; supplied?: 'yes' };

export function openPage(task?: PageTask): Promise<unknown> {
  const query = task ? `?${new URLSearchParams(task)}` : '';
  return chrome.tabs.create({ url: chrome.runtime.getURL(`index.html${query}`) });
}
