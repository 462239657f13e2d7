const MOST_PARSED = 1024;
/** A `data:` link may be megabytes long, and must not stay in memory. */
const LONGEST_PARSED = 4096;

const parsed = new Map<string, URL>();
let holdsLong = false;

/** The links being worked on are asked about many times, and parsing is most of what that costs. */
export function urlOf(link: string): Readonly<URL> {
  let url = parsed.get(link);
  if (url) return url;
  url = new URL(link);
  if (parsed.size >= MOST_PARSED || holdsLong) parsed.clear();
  holdsLong = link.length > LONGEST_PARSED;
  parsed.set(link, url);
  return url;
}

/** A download's key: the link without credentials or fragment. */
export function keyOf(link: string): string {
  if (!/[@#]/.test(link)) return urlOf(link).href;
  const url = new URL(link);
  url.username = url.password = url.hash = '';
  return url.href;
}

export function hostOf(link: string): string {
  const url = urlOf(link);
  return url.host || url.protocol;
}

/** Unlike `URL.origin`, this also tells apart the hosts of a scheme such as `s3:`. */
export function sameOrigin(a: string, b: string): boolean {
  const [first, second] = [urlOf(a), urlOf(b)];
  return first.protocol === second.protocol && first.host === second.host;
}

/** Of a link's query, or of its path, as in `a.pdf;jsessionid=1`. Both as written; `?abc` is a value without a name. */
export interface Parameter {
  name: string;
  value: string;
}

export const MASK = '***';

/** Its `;` may have been encoded on the way, and a query may have lost its `?`. */
const PATH_PARAMETER = /(;|%3b|&)([\w.-]+=(?:(?!%3b)[^/;&])*)/gi;

/** The key with each parameter's value as `change` gives it. `undefined` takes the parameter out. */
export function withParameters(link: string, change: (parameter: Parameter) => string | undefined): string {
  const key = keyOf(link);
  if (!/[?=]/.test(key) && key.startsWith('http')) return key;
  const url = new URL(key);
  if (url.protocol === 'data:') return url.href;
  const changed = (text: string): string[] => {
    // The `=` that ends a long text is base64's padding.
    const label = /^[^=]*=(?=[^=])|^[^=]{0,15}=/.exec(text)?.[0] ?? '';
    const value = change({ name: label.slice(0, -1), value: text.slice(label.length) });
    return value === undefined ? [] : [label + value];
  };
  url.pathname = url.pathname.replace(PATH_PARAMETER, (_, mark: string, text: string) =>
    ['', ...changed(text)].join(mark),
  );
  url.search = url.search.slice(1).split('&').filter(Boolean).flatMap(changed).join('&');
  return url.href;
}

export function parametersOf(link: string): Parameter[] {
  const parameters: Parameter[] = [];
  withParameters(link, (parameter) => void parameters.push(parameter));
  return parameters;
}

/** Parameters that sign a link or date its signature, on S3, GCS, Azure, CloudFront, Akamai, SharePoint and others. */
const SIGNATURE_PARAMETER =
  /^(x-(amz|goog)-.*|.*(sig|signature|token|secret|password|credential|hmac|auth)|awsaccesskeyid|googleaccessid|key-pair-id|policy|expires?|exp|jwt|(api|access|auth)[-_]?key|hdnt[sl]|__(gda|token)__|md5|s[etpvr]|spr|sk(oid|tid|[tesv]))$/i;

export function isSignature({ name }: Parameter): boolean {
  return SIGNATURE_PARAMETER.test(name);
}

/** The key without its signature. Two links that agree in this most likely name one file. */
export function unsignedOf(link: string): string {
  return withParameters(link, (parameter) => (isSignature(parameter) ? undefined : parameter.value));
}

export function isSigned(link: string): boolean {
  return link.includes('=') && parametersOf(link).some(isSignature);
}

/** Whether it holds a long run of letters and digits, as keys do and words do not. */
export function looksRandom(text: string): boolean {
  return (text.match(/[a-z\d]{16,}/gi) ?? []).some((run) => /\d/.test(run) && /[a-z]/i.test(run));
}

/** Under these, a UUID names a record. Anywhere else it may be a share's key. */
const RECORDS =
  /^(rec|record|item|post|article|dataset|document|entry|entries|resource|object|asset|bitstream|collection|project|product|study|studies|sample|version)s?$/i;

function mayHoldKey(folder: string, parent: string, isHarmless: (parameter: Parameter) => boolean): boolean {
  // 40 hex digits name a commit.
  if (/^[\da-f]{40}$/.test(folder)) return false;
  const [, name, value = ''] = /^([\w.-]+)=(.+)/.exec(folder) ?? [];
  const isUuid = /[\da-f]{8}(-[\da-f]{4}){4}/i.test(folder);
  if (isUuid && folder.length === 36 && RECORDS.test(parent)) return false;
  return isUuid || looksRandom(folder) || (name !== undefined && !isHarmless({ name, value }));
}

/** A secret can stand under any name or in the path anywhere but in a file's name, so only the values that `isHarmless` are shown. */
export function maskedOf(link: string, isHarmless: (parameter: Parameter) => boolean = () => false): string {
  if (link.startsWith('data:')) return 'data:…';
  const masked = withParameters(link, (parameter) => (isHarmless(parameter) ? parameter.value : MASK));
  const parts = urlOf(masked).pathname.split('/');
  const name = parts.at(-1)?.includes('.') ? parts.splice(-1) : [];
  const folders = parts.map((part, index) =>
    mayHoldKey(part, parts[index - 1] ?? '', isHarmless) ? MASK : part,
  );
  if (!folders.includes(MASK)) return masked;
  const url = new URL(masked);
  url.pathname = [...folders, ...name].join('/');
  return url.href;
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost)$/.test(hostname);
}
