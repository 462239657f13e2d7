const rules = chrome.declarativeNetRequest;

/** A background that was stopped in the middle of a request has left its rule behind. */
const cleared = rules
  .getSessionRules()
  .then((left) => rules.updateSessionRules({ removeRuleIds: left.map(({ id }) => id) }));
let lastId = 0;

/**
 * `send` is given the headers that `fetch` allows. The others, such as Referer, are set by a rule that matches only
 * this extension's request for `url`, whose fragment must be unique, and that lasts until the reply begins.
 */
export async function withHeaders(
  url: string,
  headers: Record<string, string>,
  send: (allowed: Headers) => Promise<Response>,
  ignoresNewCookies = false,
): Promise<Response> {
  const allowed = new Request(url, { headers }).headers;
  allowed.delete('user-agent');
  const requestHeaders = Object.entries(headers)
    .filter(([header]) => !allowed.has(header))
    .map(([header, value]) =>
      value ? { header, operation: 'set' as const, value } : { header, operation: 'remove' as const },
    );
  if (requestHeaders.length === 0) return send(allowed);
  await cleared;
  const id = ++lastId;
  const condition = {
    urlFilter: `${new URL(url).hash}|`,
    initiatorDomains: [location.hostname],
    tabIds: [chrome.tabs.TAB_ID_NONE],
  };
  const responseHeaders = ignoresNewCookies
    ? [{ header: 'set-cookie', operation: 'remove' as const }]
    : undefined;
  await rules.updateSessionRules({
    addRules: [{ id, condition, action: { type: 'modifyHeaders', requestHeaders, responseHeaders } }],
  });
  return send(allowed).finally(() => void rules.updateSessionRules({ removeRuleIds: [id] }));
}
