import type { WebPage } from '../../formats/web/web-page';

/** A service whose links show a page about a file. */
export interface Share {
  /**
   * The service's own host names, where a link needs no look at its page. Anywhere else, a link of the right shape
   * counts once it has given a page.
   */
  hosts?: RegExp;
  /** The file's own address, for a link of this service's shape. */
  fileLink(url: URL): URL | undefined;
  /** The way on from one of the service's pages. Throws a `ProblemError` for one that refuses the file. */
  linkOn?(page: WebPage): string | undefined;
}
