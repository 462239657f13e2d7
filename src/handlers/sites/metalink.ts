import { LinkSet } from '../../formats/lists/link-set';
import { METALINK_MARK, readMetalink } from '../../formats/lists/metalink';
import { percentDecoded } from '../../formats/links/percent';
import { keyOf } from '../../model/link';
import { ProblemError } from '../../model/problem';
import type { Handler } from '../handler';
import { fetchText } from '../lookup';
import { lastSegment } from '../url-path';

export const metalink: Handler = {
  name: 'Metalink',
  schemes: ['http', 'https', 'ftp'],
  matches: (url) => /(\.meta4|[./]metalink)$/i.test(url.pathname),

  async expand(url, { send }) {
    const { text } = await fetchText(send, url.href);
    if (!METALINK_MARK.test(text)) return { file: { url: url.href } };
    const found = new LinkSet();
    readMetalink(text, found);
    const { files, rejected } = found.toList();
    if (!files[0] && rejected[0]) throw new ProblemError(rejected[0].problem);
    if (files[0] && files.length + rejected.length === 1) return { file: files[0] };
    return {
      id: keyOf(url.href),
      name: percentDecoded(lastSegment(url.pathname)).replace(/\.(meta4|metalink)$/i, ''),
      files: files.map((file) => ({
        ...file,
        path: file.path ?? file.name ?? lastSegment(new URL(file.url).pathname),
      })),
      leftOut: rejected.map(({ text: path }) => ({ path, reason: 'it has no http, https or ftp link' })),
    };
  },
};
