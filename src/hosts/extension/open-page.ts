/** What the full page can be opened to do. No web page can open it, so these always come from the extension. */
export type PageTask =
  /** Opens the picker on a tab's links. */
  | { pick: string }
  /** Offers the videos from the pages that a tab links to. */
  | { course: string }
  | { reap: string }
  /** Looks a link of that page up, and adds it. */
  | { link: string; page: string };

export const TASK_CHANNEL = 'page-task';

const pageUrl = (): string => chrome.runtime.getURL('index.html');

async function openTabs(): Promise<chrome.runtime.ExtensionContext[]> {
  const contexts = await chrome.runtime.getContexts({ contextTypes: ['TAB'] });
  return contexts.filter(({ documentUrl }) => documentUrl?.startsWith(pageUrl()));
}

/** A tab that has the page already is told the task, since loading it again would end whatever it is doing. */
export async function openPage(task?: PageTask): Promise<unknown> {
  const query = task ? `?${new URLSearchParams(task)}` : '';
  const [tab] = await openTabs();
  if (!tab) return chrome.tabs.create({ url: pageUrl() + query });
  const channel = new BroadcastChannel(TASK_CHANNEL);
  channel.postMessage({ tabId: tab.tabId, query });
  channel.close();
  return Promise.all([
    chrome.tabs.update(tab.tabId, { active: true }),
    chrome.windows.update(tab.windowId, { focused: true }),
  ]);
}

export async function isPageInView(): Promise<boolean> {
  const { focused, tabs = [] } = await chrome.windows.getLastFocused({ populate: true });
  const shown = tabs.find(({ active }) => active)?.id;
  return focused && (await openTabs()).some(({ tabId }) => tabId === shown);
}
