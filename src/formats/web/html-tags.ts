import { QuoteType, Tokenizer } from 'htmlparser2';
import type { Range } from '../../lib/range';

export interface Attribute {
  /** As written, entities and all, and where that starts. */
  value: string;
  at: number;
  whole: Range;
}

export interface Tag {
  name: string;
  attributes: Map<string, Attribute>;
}

export interface TagListener {
  onTag(tag: Tag): void;
  onStyleSheet(css: string, at: number): void;
  /** `type` is known only where it is a wanted attribute. */
  onScript?(text: string, at: number, type: string): void;
}

/** Reports each start tag that has a `wanted` attribute. It builds no tree, so unclosed tags cost nothing. */
export function eachTag(html: string, wanted: Pick<ReadonlySet<string>, 'has'>, listener: TagListener): void {
  let name = '';
  let attributes: Tag['attributes'] | undefined;
  let attribute = { name: '', start: 0, at: -1 };
  let inside = { name: '', type: '' };
  let svgDepth = 0;
  const ignore = (): void => undefined;
  const endTag = (): void => {
    if (attributes) listener.onTag({ name, attributes });
    attributes = undefined;
  };
  const tokenizer = new Tokenizer(
    { decodeEntities: false },
    {
      onopentagname: (start, end) => (name = html.slice(start, end).toLowerCase()),
      onattribname: (start, end) =>
        (attribute = { name: html.slice(start, end).toLowerCase(), start, at: -1 }),
      onattribdata: (start) => (attribute.at = start),
      onattribend(quote, end) {
        if (!wanted.has(attribute.name) || attributes?.has(attribute.name)) return;
        const valueEnd = quote === QuoteType.Double || quote === QuoteType.Single ? end - 1 : end;
        const at = attribute.at < 0 ? valueEnd : attribute.at;
        const whole = { start: attribute.start, end };
        (attributes ??= new Map()).set(attribute.name, { value: html.slice(at, valueEnd), at, whole });
      },
      onopentagend() {
        inside = { name, type: attributes?.get('type')?.value.toLowerCase() ?? '' };
        endTag();
        if (name === 'svg') svgDepth++;
      },
      onselfclosingtag: endTag,
      ontext(start, end) {
        if (inside.name === 'style') listener.onStyleSheet(html.slice(start, end), start);
        if (inside.name === 'script') listener.onScript?.(html.slice(start, end), start, inside.type);
      },
      onclosetag(start, end) {
        inside.name = '';
        if (svgDepth > 0 && html.slice(start, end).toLowerCase() === 'svg') svgDepth--;
      },
      // In SVG, `<title/>` and `<script/>` are empty, and do not swallow the rest of the page.
      isInForeignContext: () => svgDepth > 0,
      onattribentity: ignore,
      oncdata: ignore,
      oncomment: ignore,
      ondeclaration: ignore,
      onend: ignore,
      onprocessinginstruction: ignore,
      ontextentity: ignore,
    },
  );
  tokenizer.write(html);
  tokenizer.end();
}
