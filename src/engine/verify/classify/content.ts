import { hostOf } from '../../../model/link';
import type { Head } from '../../http/head';
import type { Exchange, Verdict } from './verdict';

/** Names that promise something other than a web page. */
const NOT_A_PAGE =
  /\.(7z|aac|apk|appimage|arrow|avi|bin|bz2|ckpt|csv|dat|deb|dmg|docx?|epub|exe|flac|ggml|gguf|gif|gz|h5|img|iso|jar|jpe?g|jsonl?|m4[av]|mkv|mov|mp[34]|msi|np[yz]|ogg|onnx|ova|parquet|pdf|pkg|pkl|png|pptx?|pth?|qcow2|rar|raw|rpm|safetensors|sqlite|tar|tgz|tiff?|vdi|vhdx?|vmdk|wav|web[mp]|whl|xlsx?|xz|zim|zip|zst)$/i;

export function isGzipName(name: string): boolean {
  return /\.(t?gz|svgz)$/i.test(name);
}

/** Refuses a reply whose body is something other than the file's own bytes. */
export function classifyContent(exchange: Exchange, head: Head): Verdict | undefined {
  const { asked, download, source } = exchange;
  const host = hostOf(source.url);
  if (isIntruder(exchange, head)) return { kind: 'wait', problem: { kind: 'page-instead', host } };
  if (!isGzipName(download.name)) {
    // Ranges of an encoded reply count the encoded bytes, which are not the file's.
    return head.encoded && asked ? { kind: 'narrow', ceiling: 'whole' } : undefined;
  }
  if (head.route === 'relay' || download.given.lenient) return undefined;
  const [first, second] = head.opening;
  const lacksMagic = !asked?.start && second !== undefined && !(first === 0x1f && second === 0x8b);
  if (lacksMagic && (head.encoded || !head.showsAllHeaders))
    return { kind: 'ask', problem: { kind: 'unpacked', host } };
  return head.encoded && asked ? { kind: 'narrow', ceiling: 'whole' } : undefined;
}

function isIntruder({ asked, download }: Exchange, head: Head): boolean {
  const { version, total } = download;
  const opensAsPage = /^\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body|meta|script|title|!--)/i.test(
    new TextDecoder().decode(head.opening.subarray(0, 256)),
  );
  if (!version) {
    // A body that was cut before it showed itself cannot be told from a page.
    const mayBePage = opensAsPage || (head.type === 'text/html' && !head.opening.length && head.length !== 0);
    return mayBePage && !download.given.lenient && NOT_A_PAGE.test(download.name);
  }
  if (head.type === 'text/html' && version.type !== 'text/html' && (opensAsPage || head.status === 200))
    return true;
  const sliceLength = asked && Math.min(asked.end, total ?? Infinity) - asked.start;
  const fits = head.length !== undefined && (head.length === total || head.length === sliceLength);
  if (head.status !== 200 || head.range || fits) return false;
  const hasValidator = Boolean(head.etag ?? head.lastModified);
  const lostValidator = !hasValidator && Boolean(version.lastModified);
  return (
    lostValidator ||
    (head.type !== version.type && !hasValidator) ||
    (opensAsPage && NOT_A_PAGE.test(download.name) && !download.given.lenient)
  );
}
