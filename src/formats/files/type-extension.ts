import mime from 'mime';
import { safeName, splitExtension } from './file-name';

/** Servers give these to anything: to a `Makefile`, and to an error in the file's place. */
const SAYS_NOTHING = /octet-stream|download|^text\/plain|html|json|[/]xml/;
const SCRIPT = /^\.(php|aspx?|ashx|jsp|cgi)$/i;
/** Where the registry's first extension is not the one that people use. */
const USUAL: Record<string, string> = { mpga: 'mp3', qt: 'mov', oga: 'ogg', jpeg: 'jpg' };

/** Gives the media type's extension to a name that has none, or only that of the script which sent the file. */
export function withExtension(name: string, contentType = ''): string {
  const [stem, present] = splitExtension(name);
  const type = contentType.split(';', 1).join().trim().toLowerCase();
  const extension = SAYS_NOTHING.test(type) ? undefined : mime.getExtension(type);
  if (!extension || (present && (!SCRIPT.test(present) || type.startsWith('text/')))) return name;
  return safeName(`${stem}.${USUAL[extension] ?? extension}`);
}
