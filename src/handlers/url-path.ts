export function encodePath(path: string): string {
  return path.split('/').map(encodeURIComponent).join('/');
}

export function lastSegment(path: string): string {
  return path.split('/').findLast(Boolean) ?? '';
}

/** Whether `url` is on a site's own host, or on the endpoint that the user set in its place. */
export function isOnSite(url: URL, site: string, endpoint: string): boolean {
  return url.host.replace(/^www\./, '') === site || url.host === new URL(endpoint).host;
}
