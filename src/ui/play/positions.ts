// Where each file was left. Its link is hashed, since this outlasts the row.
const NAME = 'keepbytes-positions';
const MOST = 200;
/** So near the end, a file has been played through. */
const END_SECONDS = 1;

export interface Position {
  seconds(): number;
  note(media: HTMLMediaElement): void;
}

const all = (): [string, number][] => JSON.parse(localStorage.getItem(NAME) ?? '[]');

export async function positionOf(id: string): Promise<Position> {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(id));
  const name = new BigUint64Array(digest)[0]!.toString(36);
  return {
    seconds: () => new Map(all()).get(name) ?? 0,
    note({ readyState, currentTime, duration }) {
      if (readyState === HTMLMediaElement.HAVE_NOTHING) return;
      const own = currentTime < duration - END_SECONDS ? [[name, currentTime]] : [];
      const others = all().filter(([other]) => other !== name);
      localStorage.setItem(NAME, JSON.stringify([...own, ...others].slice(0, MOST)));
    },
  };
}
