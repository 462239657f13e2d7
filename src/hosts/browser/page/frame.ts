/** The browser may first ask the user to allow the download. After that the frame is of no more use. */
const FRAME_LIFE_MS = 10 * 60_000;

const opened = new Set<string>();

/** Has the browser ask the worker for a stream, once. */
export function openFrame(src: string): void {
  if (opened.has(src)) return;
  opened.add(src);
  const frame = Object.assign(document.createElement('iframe'), { src, hidden: true });
  document.body.append(frame);
  setTimeout(() => frame.remove(), FRAME_LIFE_MS);
}
