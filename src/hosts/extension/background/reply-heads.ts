// `fetch` hides where a redirect leads unless it follows it, which would be too late to apply a host's rules.
import type { Reply } from '../../../engine/ports';

type Head = Pick<Reply, 'status' | 'header'>;

interface Heard {
  url: string;
  statusCode: number;
  responseHeaders?: { name: string; value?: string }[];
  /** Of a redirect that the browser makes up, as from http to https. */
  redirectUrl?: string;
}

const { onBeforeRedirect, onHeadersReceived } = chrome.webRequest;
const FILTER: chrome.webRequest.RequestFilter = { urls: ['*://*/*'], types: ['xmlhttprequest'], tabId: -1 };
const LINGER_MS = 10_000;
/** A reply's event may come just after the reply, or never where the site is withheld from the extension. */
const HEARD_WITHIN_MS = 1000;

const watched = new Map<string, (head: Head) => void>();
let listening: Promise<unknown> | undefined;
let lingering: ReturnType<typeof setTimeout> | undefined;

export function headOf({ statusCode, responseHeaders = [], redirectUrl }: Heard): Head {
  const values = new Map<string, string[]>();
  for (const { name, value = '' } of responseHeaders)
    values.set(name.toLowerCase(), [...(values.get(name.toLowerCase()) ?? []), value]);
  // Chromium decodes a header as UTF-8, where the rest of the program expects its bytes.
  const location = (redirectUrl ?? values.get('location')?.[0])?.replace(/[^\0-\x7f]+/gu, encodeURI);
  return {
    status: statusCode,
    header: (name) =>
      name === 'location' ? location : values.get(name)?.join(name === 'set-cookie' ? '\n' : ', '),
  };
}

function hear(heard: Heard): undefined {
  watched.get(heard.url)?.(headOf(heard));
}

/** Call it before the request is sent. It listens only for a while, or any site's worker would wake the background. */
export async function watchHead(
  url: string,
  signal: AbortSignal,
): Promise<{ head: Promise<Head>; setCookie(): Promise<string | undefined>; end(): void }> {
  const head = new Promise<Head>((resolve, reject) => {
    watched.set(url, resolve);
    signal.addEventListener('abort', reject);
  });
  head.catch(() => undefined);
  clearTimeout(lingering);
  await (listening ??= listen());
  return {
    head,
    setCookie: () =>
      Promise.race([
        head.then(({ header }) => header('set-cookie')),
        new Promise<undefined>((resolve) => setTimeout(resolve, HEARD_WITHIN_MS)),
      ]),
    end() {
      watched.delete(url);
      if (watched.size === 0) lingering = setTimeout(stopListening, LINGER_MS);
    },
  };
}

function listen(): Promise<unknown> {
  // Chromium shows Set-Cookie only with an option that Firefox lacks.
  const extra = Object.values(chrome.webRequest.OnHeadersReceivedOptions).filter(
    (name) => `${name}` === 'extraHeaders',
  );
  onHeadersReceived.addListener(hear, FILTER, ['responseHeaders', ...extra]);
  onBeforeRedirect.addListener(hear, FILTER, ['responseHeaders']);
  // The browser takes calls in order, so it has the listeners once it has answered this one.
  return chrome.runtime.getPlatformInfo();
}

function stopListening(): void {
  listening = undefined;
  onHeadersReceived.removeListener(hear);
  onBeforeRedirect.removeListener(hear);
}
