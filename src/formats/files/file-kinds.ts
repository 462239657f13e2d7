import type { FileType } from '../../model/jobs/reap';
import { extensionOf, typeOfName } from './file-types';

const DATA =
  /^(appimage|arrow|bin|ckpt|exe|gguf|h5|jsonl|msi|nc|np[yz]|onnx|ova|parquet|pkg|pth?|qcow2|run|safetensors|sqlite|zim|meta4|metalink)$/;
export const CHECKSUMS = /\.(asc|sig|sign|md5|sha\d*)(sum)?$|^((md5|sha\d*)sums?|checksums?)(\.\w+)?$/i;
export const PAGE_PARTS = /^(css|m?js|map|wasm|eot|otf|ttf|woff2?|ico|webmanifest|rss|atom)$/;

/** What a file is, as far as its name says. */
export function knownKindOf(name: string): FileType | 'data' | 'checksums' | undefined {
  const extension = extensionOf(name);
  if (CHECKSUMS.test(name)) return 'checksums';
  if (PAGE_PARTS.test(extension)) return undefined;
  if (extension === 'm3u8' || extension === 'mpd') return 'video';
  return DATA.test(extension) ? 'data' : typeOfName(name);
}
