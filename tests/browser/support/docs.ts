import { readFileSync } from 'node:fs';
import path from 'node:path';
import { ROOT } from '../../servers/programs';

/** The first code block of that language on a page of the manual. */
export function exampleIn(page: string, language: string) {
  const text = readFileSync(path.join(ROOT, 'docs', page), 'utf8');
  return text.split(`\`\`\`${language}\n`)[1]!.split('```')[0]!;
}
