/**
 * Files that a documentation generator's scripts load by addresses that they put together. Each rule knows one file of
 * the generator by its address, and gives the others relative to it.
 */
const RULES: [RegExp, (match: string[], text: string) => string[]][] = [
  // Sphinx
  [/\/_static\/doctools\.js$/, () => ['../search.html', '../searchindex.js']],
  // MkDocs, and the stemmers for the languages that its index names
  [/\/search\/main\.js$/, () => ['worker.js', 'lunr.js', 'search_index.json', '../search.html']],
  [
    /\/search\/search_index\.json$/,
    (_match, text) => {
      const languages = /"lang": ?\[([^\]]{0,200})/.exec(text)?.[1]?.match(/\w+/g) ?? [];
      const others = languages.filter((language) => language !== 'en');
      return others.length > 0
        ? [...others, 'stemmer.support', 'multi'].map((name) => `lunr.${name}.js`)
        : [];
    },
  ],
  // Material for MkDocs
  [
    /\/assets\/javascripts\/bundle\.\w+\.min\.js$/,
    () => ['../../search/search_index.json', '../../sitemap.xml'],
  ],
  // VitePress preloads a page without its text, and imports the whole of it on a click.
  [/\/([^/]+\.md\.[\w-]+)\.lean\.js$/, ([, name]) => [`./${name}.js`]],
  // Vite names the styles of a lazy chunk from the site's base, which is where its assets folder lies.
  [
    /^(.*\/)assets\/.*\.js$/,
    ([, base], text) =>
      (/__vite__mapDeps[^[]{0,80}\[([^\]]*)/.exec(text)?.[1]?.match(/assets\/[^"']+/g) ?? []).map(
        (path) => base + path,
      ),
  ],
];

/** What else a generator's file is likely to need. */
export function companionsOf(url: string, text: string): string[] {
  const path = url.replace(/\?.*/, '');
  return RULES.flatMap(([pattern, companions]) => {
    const match = pattern.exec(path);
    return match ? companions(match, text).map((link) => new URL(link, url).href) : [];
  });
}

export function isSearchIndex(url: string): boolean {
  return url.endsWith('/search/search_index.json');
}
