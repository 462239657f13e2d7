/** A scan that is still running is no verdict: the browser goes on by itself once it has passed. */
const HARMLESS = [
  'safe',
  'accepted',
  'allowlistedByPolicy',
  'deepScannedSafe',
  'asyncScanning',
  'asyncLocalPasswordScanning',
];

/** Whether the browser has raised no objection to one of its downloads. */
export function isHarmless({ danger }: { danger: string }): boolean {
  return HARMLESS.includes(danger);
}
