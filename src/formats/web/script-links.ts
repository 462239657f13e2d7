import { parse } from 'es-module-lexer/minimal/js';
import type { Range } from '../../lib/range';

/**
 * `part` is imported by its address, and `name` through an import map. A `prefix` is such a map's entry for a folder.
 * A `guess` is a string that may be an address.
 */
export interface ScriptLink extends Range {
  role: 'part' | 'name' | 'prefix' | 'guess';
  /** The import map's key for it. */
  name?: string;
}

export const ADDRESS = /^(\.{0,2}\/|https?:)/;
const BESIDE_MODULE = /\bnew URL\(\s*["'`]([^"'`$\n]{1,500})["'`]\s*,\s*import\.meta\.url/dg;
const WORKER = /\b(?:importScripts|new (?:Shared)?Worker)\(\s*["'`]([^"'`$\n]{1,500})["'`]\s*[,)]/dg;
/** Documentation generators load their index by script, and nearly all have "search" in its name. */
const DATA_FILE = /["'`]([\w./@-]{1,200}\.js(?:on)?)(?:\?[\w=.]{0,64})?["'`]/dg;

/** Where the addresses in a script stand, inside their quotes. */
export function scriptLinks(script: string): ScriptLink[] {
  const searchFiles = matches(script, DATA_FILE).filter(({ start, end }) =>
    /search[\w-]?(index|data)|workers\/search/i.test(script.slice(start, end)),
  );
  const guesses = [...matches(script, BESIDE_MODULE), ...matches(script, WORKER), ...searchFiles];
  return [...importsIn(script), ...guesses.map((range) => ({ ...range, role: 'guess' as const }))];
}

export function importMapLinks(json: string): ScriptLink[] {
  return [...json.matchAll(/"([^"]*)"\s*:\s*"([^"]*)"/dg)].flatMap((match) => {
    const [, key = '', target = ''] = match;
    const name = key.replaceAll('\\/', '/');
    const role = target.endsWith('/') ? 'prefix' : 'part';
    return ADDRESS.test(target.replaceAll('\\', '')) ? { ...rangeOf(match, 2), role, name } : [];
  });
}

/** The icons and screenshots of a web app manifest. */
export function webManifestLinks(json: string): ScriptLink[] {
  return matches(json, /"src"\s*:\s*"([^"]*)"/dg).map((range) => ({ ...range, role: 'part' }));
}

function importsIn(script: string): ScriptLink[] {
  if (!/\b(import|export)\b/.test(script)) return [];
  try {
    return parse(script)[0].flatMap(({ n: specifier, s, e, d }) => {
      // A dynamic import's range takes in its quotes.
      const quote = d >= 0 ? 1 : 0;
      return specifier
        ? { start: s + quote, end: e - quote, role: ADDRESS.test(specifier) ? 'part' : 'name' }
        : [];
    });
  } catch {
    // What does not parse imports nothing in a browser either.
    return [];
  }
}

function matches(text: string, pattern: RegExp): Range[] {
  return [...text.matchAll(pattern)].map((match) => rangeOf(match, 1));
}

function rangeOf(match: RegExpExecArray, group: number): Range {
  const [start, end] = match.indices?.[group] ?? [0, 0];
  return { start, end };
}
