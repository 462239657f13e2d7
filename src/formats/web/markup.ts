/**
 * HTML and XML are read in time that grows with their length alone. A parser searches its open elements at every tag,
 * so markup is either scanned as a flat run of tags, or made into a tree of limited depth.
 */
import { DomHandler, Parser } from 'htmlparser2';
import { unusable } from '../unusable';

export const MAX_DEPTH = 100;

export interface MarkupListener {
  onStart(tag: string, attributes: Record<string, string>): void;
  /** Only for end tags that are written. */
  onEnd?(tag: string): void;
  /** One stretch of text may come in several parts. */
  onText?(text: string): void;
}

/** Reports tags, in lower case, and text as they come. No element is held open, so unclosed ones cost nothing. */
export function scanMarkup(markup: string, kind: 'html' | 'xml', listener: MarkupListener): void {
  let svgDepth = 0;
  class FlatParser extends Parser {
    protected override isVoidElement = (): boolean => true;
    // In SVG, `<title/>` and `<script/>` are empty, and do not swallow the rest of the page.
    override isInForeignContext = (): boolean => svgDepth > 0;
    override onclosetag(start: number, end: number): void {
      const tag = markup.slice(start, end).toLowerCase();
      if (tag === 'svg' && svgDepth > 0) svgDepth--;
      listener.onEnd?.(tag);
    }
  }
  const onopentag: MarkupListener['onStart'] = (tag, attributes) => {
    if (tag === 'svg') svgDepth++;
    listener.onStart(tag, attributes);
  };
  new FlatParser(
    { onopentag, ontext: listener.onText },
    { xmlMode: kind === 'xml', lowerCaseTags: true },
  ).end(markup);
}

/** Expands no declared entity. Throws a `ProblemError` past `MAX_DEPTH`. */
export function parseXml(xml: string): DomHandler['root'] {
  class ShallowTree extends DomHandler {
    override onopentag(name: string, attributes: Record<string, string>): void {
      if (this.tagStack.length > MAX_DEPTH)
        throw unusable(
          `This XML is nested more than ${MAX_DEPTH} levels deep, so it is damaged or has unclosed tags. Get a fresh copy.`,
        );
      super.onopentag(name, attributes);
    }
  }
  const tree = new ShallowTree(undefined, { xmlMode: true });
  new Parser(tree, { xmlMode: true }).end(xml);
  return tree.root;
}

const LISTS = ['pre', 'table', 'ul', 'ol'];
const PAGE = ['html', 'body'];

/** Whether it stops before its end, as the output of a script that died does, though the reply ended cleanly. */
export function isUnended(markup: string, kind: 'html' | 'xml'): boolean {
  if (/^<(\/?[a-z][^>]*|\/)?$/i.test(markup.slice(Math.max(0, markup.lastIndexOf('<'))))) return true;
  let root: string | undefined;
  let [open, isPage, isClosed] = [0, false, false];
  scanMarkup(markup, kind, {
    onStart(tag) {
      root ??= tag;
      if (LISTS.includes(tag)) open++;
      if (PAGE.includes(tag)) isPage = true;
      if (tag === 'a') isClosed = false;
    },
    onEnd(tag) {
      if (LISTS.includes(tag) && open > 0) open--;
      // HTML may leave out `</body>` and `</html>`, so the end of a list after the last link will do.
      if (kind === 'xml' ? tag === root : LISTS.includes(tag) || PAGE.includes(tag)) isClosed = true;
    },
  });
  return kind === 'xml' ? !isClosed : open > 0 || (isPage && !isClosed);
}
