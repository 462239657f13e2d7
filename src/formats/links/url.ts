/** `URL.parse`, which browsers from before 2024 lack. */
export function parseUrl(text: string, base?: string): URL | undefined {
  // A header that is absent is common, and an error is costly to make.
  if (!text && base === undefined) return undefined;
  try {
    return new URL(text, base);
  } catch {
    return undefined;
  }
}

/** Header bytes arrive as Latin-1. Escaping them keeps a UTF-8 path as the host wrote it. */
export function parseLocation(header: string, base: string): URL | undefined {
  const escape = (byte: string): string => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`;
  return parseUrl(header.replace(/[\x80-\xff]/g, escape), base);
}
