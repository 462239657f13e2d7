// What a name promises, and what the first bytes of a body show.

const PAGE_NAME = /\.([sx]?html?|mht(ml)?|hta)$/i;
/** Formats that are never plain text. */
const BINARY_NAME =
  /\.(\d{3}|7z|aac|apk|appimage|arrow|avi|bam|bin|bz2|ckpt|deb|dmg|docx?|epub|exe|flac|ggml|gguf|gif|gz|h5|hdf5?|img|iso|jar|jpe?g|lz4|m4[avs]|mkv|mov|mp[34]|msi|nc|np[yz]|ogg|onnx|ova|parquet|pdf|pkg|png|pptx?|pth?|qcow2|rar|rpm|safetensors|sqlite|tar|tgz|tiff?|vdi|vhdx?|vmdk|wav|web[mp]|whl|xlsx?|xz|zim|zip|zst)$/i;
/** Text formats that are never a web page. */
const DATA_NAME = /\.(bib|[ct]sv|f(ast)?[aq]|(geo|nd)?jsonl?|gpx|ics|kml|ris|sql|srt|vcf|vtt|ya?ml)$/i;
/** A name of the format itself, of any text, or of a script, which may answer with anything. */
const NAMES_OF = {
  json: /json\w*$|\.(ipynb|gltf|har|map|txt|log|php|aspx?|jsp|cgi)$|^[^.]*$/i,
  xml: /ml$|\.(svg|gpx|rss|atom|xsd|xslt?|pom|rdf|owl|meta4|metalink|txt|log|php|aspx?|jsp|cgi)$|^[^.]*$/i,
  text: /\.(txt|log|md|out|err)$/i,
};
/** What may stand before a page's first tag. */
const PREAMBLE = /<\?xml[^>]*>|<!--[^]*?-->/g;
const OPENS_AS_PAGE = /^\s*<(!doctype html|html|head|body|meta|script|title)\b/i;
const OPENS_AS_ERROR =
  /^\s*(\{[^{[]*("(errors?|error_\w+)"\s*:\s*(?!null|false|0\b|""|\[\s*\]|\s)|"(status|success|ok)"\s*:\s*(false|"(error|fail)))|(<\?xml[^>]*>\s*)?<(\w+:)?(error|exception))/i;
const ERROR_WORDS =
  /\b(error|denied|not found|unauthori[sz]ed|forbidden|expired|invalid|exceeded|limit reached|try again|too many|log ?in|sign ?in)\b/i;
const LFS_POINTER = 'version https://git-lfs.github.com/spec/';
const SHORTEST_MESSAGE = 4;
const LONGEST_MESSAGE = 300;

export function isPageName(name: string): boolean {
  return PAGE_NAME.test(name);
}

export function isBinaryName(name: string): boolean {
  return BINARY_NAME.test(name);
}

export function isDataName(name: string): boolean {
  return DATA_NAME.test(name);
}

/** Words in any encoding, and not the few bytes or the padding of a binary file that hold no control character. */
export function isProse(text: string): boolean {
  // Letters of another encoding than UTF-8 are decoded as the replacement character.
  const hasWords = /\p{L}{2}/u.test(text) || /[^\0-\x7f]{4}/.test(text);
  return (
    hasWords &&
    (text.length >= SHORTEST_MESSAGE || !text.includes('\ufffd')) &&
    (text.length <= LONGEST_MESSAGE || text.includes(' '))
  );
}

export function isGzipName(name: string): boolean {
  return /\.(t?gz|svgz)$/i.test(name);
}

/** The bytes as text, or undefined if they hold control characters, as binary formats soon do. */
export function textIn(opening: Uint8Array): string | undefined {
  const bytes = opening.subarray(0, 4096);
  const isUtf16 = bytes[0] === 0xff && bytes[1] === 0xfe;
  // Decoding binary data is slow.
  if (!isUtf16 && bytes.includes(0)) return undefined;
  const text = new TextDecoder(isUtf16 ? 'utf-16le' : 'utf-8').decode(bytes);
  // eslint-disable-next-line no-control-regex -- they are what is looked for
  return /^%PDF-|[\x00-\x08\x0e-\x1a]/.test(text) ? undefined : text;
}

/** Many scripts label everything `text/html`, so the label counts only where there is a tag too. */
export function isHtml(text: string, type: string | undefined, isStatic = false): boolean {
  const isLabelled = type === 'text/html' || type === 'application/xhtml+xml';
  const firstTag = OPENS_AS_PAGE.exec(text.replace(PREAMBLE, ''))?.[1];
  // The source of a component, such as a `.vue` file, opens with a script too.
  return (
    (firstTag !== undefined && !(isStatic && firstTag === 'script')) ||
    (isLabelled && /^\s*<(?!\?xml|svg)|<(br|p|b|a|h1|div|html|body)[\s/>]/i.test(text))
  );
}

/** Some packagers put comments above the first tag. */
export function opensAsHls(text: string): boolean {
  return /^\s*(#[^\r\n]*[\r\n]\s*){0,20}?#EXTM3U/.test(text);
}

export function playlistFormatOf(text: string): 'hls' | 'dash' | undefined {
  if (opensAsHls(text) && text.includes('#EXT-X-')) return 'hls';
  return /^\s*(<[?!][^>]*>\s*)*<(\w+:)?MPD\b/.test(text) ? 'dash' : undefined;
}

/** Whether a short text is most likely a message, where a file of this name was wanted. */
export function isMessage(text: string, name: string, type = '', isStatic: boolean): boolean {
  if (text.startsWith(LFS_POINTER)) return true;
  const format =
    /json/.test(type) || /^\s*\{\s*"/.test(text)
      ? 'json'
      : /xml/.test(type) || /^\s*<\?xml/.test(text)
        ? 'xml'
        : 'text';
  const isLabelled = /^text\/|json|xml/.test(type);
  const soundsLikeOne =
    OPENS_AS_ERROR.test(text) || (text.length <= LONGEST_MESSAGE && ERROR_WORDS.test(text));
  const promisesOther = !NAMES_OF[format].test(name);
  if (isBinaryName(name)) return isLabelled || soundsLikeOne || (format !== 'text' && !isStatic);
  if (isStatic) return promisesOther && OPENS_AS_ERROR.test(text);
  return format === 'text' ? promisesOther && soundsLikeOne : promisesOther || OPENS_AS_ERROR.test(text);
}
