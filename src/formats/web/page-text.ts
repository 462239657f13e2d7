import { getEncoding } from 'encoding-sniffer/sniffer';
import type { Bytes } from '../../lib/bytes';

// eslint-disable-next-line no-control-regex -- ISO-2022-JP writes Japanese with ASCII's bytes, after an escape.
const JAPANESE_RUN = /\x1b\$[^\x1b]*/g;

/**
 * A page or stylesheet, seen so that a position in its markup is a position in its bytes. Links can then be replaced
 * in any encoding, valid or not, while every other byte stays as it is.
 */
export class PageText {
  /** One character for each code unit. Its ASCII is right; use `decode` for anything else. */
  readonly markup: string;
  /** Bytes in a code unit. */
  readonly unit: number;
  private readonly decoder: InstanceType<typeof TextDecoder>;

  constructor(
    private readonly bytes: Bytes,
    readonly encoding: string,
  ) {
    this.unit = encoding.startsWith('UTF-16') ? 2 : 1;
    this.decoder = new TextDecoder(encoding, { ignoreBOM: true });
    const markup = (this.unit === 2 ? this.decoder : new TextDecoder('latin1')).decode(bytes);
    this.markup =
      encoding === 'ISO-2022-JP' ? markup.replace(JAPANESE_RUN, (run) => 'ÿ'.repeat(run.length)) : markup;
  }

  /** The link between two positions. A browser sends a path as UTF-8, but a query in the page's own encoding. */
  decode(start: number, end: number): string {
    const raw = this.markup.slice(start, end);
    if (this.unit === 2 || !/[^ -~\t\r\n]/.test(raw)) return raw;
    const query = raw.includes('?') ? start + raw.indexOf('?') : end;
    const escaped = Array.from(this.bytes.subarray(query, end), (byte) =>
      byte < 0x80 ? String.fromCharCode(byte) : `%${byte.toString(16).toUpperCase()}`,
    );
    return this.decoder.decode(this.bytes.subarray(start, query)) + escaped.join('');
  }

  /** What a reader sees between two positions. */
  read(start: number, end: number): string {
    const raw = this.markup.slice(start, end);
    return this.unit === 2 || !/[^ -~\s]/.test(raw)
      ? raw
      : this.decoder.decode(this.bytes.subarray(start, end));
  }

  /** ASCII text as bytes of this page, one in each character. */
  encode(ascii: string): string {
    return this.unit === 1 ? ascii : ascii.replace(/./gs, this.encoding === 'UTF-16LE' ? '$&\0' : '\0$&');
  }
}

/** What its byte order mark, its header or its own text declares, else UTF-8. */
export function encodingOf(bytes: Bytes, kind: 'html' | 'css', charset?: string): string {
  const head = bytes.subarray(0, 1024);
  const rule = kind === 'css' ? /^@charset "([\w-]+)"/.exec(new TextDecoder().decode(head))?.[1] : undefined;
  const encoding = getEncoding(head, {
    transportLayerEncodingLabel: charset ?? rule,
    defaultEncoding: 'UTF-8',
  });
  // The name for encodings that browsers refuse to decode.
  return encoding === 'replacement' ? 'UTF-8' : encoding;
}
