import type { FileType, ReapOptions } from '../../model/jobs/reap';

const TYPES: Record<FileType, { extensions: string; media: RegExp }> = {
  images: { extensions: 'apng avif bmp gif heic ico jpeg jpg jxl png svg tif tiff webp', media: /^image\// },
  archives: {
    extensions: '7z apk bz2 cab deb dmg gz img iso jar lz lzh rar rpm tar tbz2 tgz txz whl xz z zip zst',
    media: /^application\/(x-)?(zip|gzip|tar|bzip2|xz|7z|rar|vnd\.rar|zstd|iso9660)/,
  },
  documents: {
    extensions: 'csv djvu doc docx epub md mobi odp ods odt pdf ppt pptx ps rtf tex txt xls xlsx',
    media: /^application\/(pdf|epub|msword|rtf|vnd\.(ms-|oasis|openxml))|^text\/csv/,
  },
  audio: { extensions: 'aac aif aiff flac m4a m4b mid midi mp3 oga ogg opus wav wma', media: /^audio\// },
  video: { extensions: '3gp avi flv m4v mkv mov mp4 mpeg mpg ogv webm wmv', media: /^video\// },
};

const NEVER_PAGES = new Set(
  [
    ...Object.values(TYPES).map(({ extensions }) => extensions),
    'bin css eot exe js mjs msi otf ttf woff woff2',
  ]
    .join(' ')
    .split(' '),
);

export function extensionOf(name: string): string {
  return /\.([a-z\d]+)$/i.exec(name)?.[1]?.toLowerCase() ?? '';
}

export function typeOfName(name: string): FileType | undefined {
  const extension = extensionOf(name);
  return (Object.keys(TYPES) as FileType[]).find((type) =>
    TYPES[type].extensions.split(' ').includes(extension),
  );
}

/** Its name alone says that it is no page. */
export function isSurelyFile(name: string): boolean {
  return NEVER_PAGES.has(extensionOf(name));
}

export function hasTypeFilter({ types, extensions }: ReapOptions): boolean {
  return types.length > 0 || extensions.length > 0;
}

/** Whether one of the chosen types or extensions covers the file. */
export function isChosenType({ types, extensions }: ReapOptions, name: string, mediaType = ''): boolean {
  return (
    extensions.some((extension) => name.toLowerCase().endsWith(`.${extension}`)) ||
    types.some(
      (type) =>
        TYPES[type].extensions.split(' ').includes(extensionOf(name)) || TYPES[type].media.test(mediaType),
    )
  );
}

/** It has an extension, and not one that pages have. */
export function hasFileName(path: string): boolean {
  return !/^([sx]?html?|php|aspx?|jsp|cgi|)$/.test(extensionOf(path));
}
