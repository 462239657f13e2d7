import picomatch from 'picomatch/posix';

/**
 * Patterns are separated by spaces or commas. One without a wildcard is any part of a path, one without a slash is
 * held against the name alone, and one that starts with `!` leaves files out.
 */
export function fileFilter(text: string): (path: string) => boolean {
  const patterns = text.toLowerCase().match(/(\{[^{}]*\}|[^\s,;])+/g) ?? [];
  const wanted = patterns.filter((pattern) => !pattern.startsWith('!')).map(matcher);
  const unwanted = patterns
    .filter((pattern) => /^!./.test(pattern))
    .map((pattern) => matcher(pattern.slice(1)));
  return (path) => {
    const fits = (matches: (path: string) => boolean): boolean => matches(path.toLowerCase());
    return (wanted.length === 0 || wanted.some(fits)) && !unwanted.some(fits);
  };
}

function matcher(pattern: string): (path: string) => boolean {
  if (!/[*?{]/.test(pattern)) return (path) => path.includes(pattern);
  // `onnx/*` means all that is below that folder.
  const glob = pattern.includes('/') ? pattern.replace(/\/\*$/, '/**') : `**/${pattern}`;
  return picomatch(glob, { dot: true, noextglob: true });
}
