const CONTROLS = 'button, a, select, summary, label, [type=checkbox], [type=radio], [type=file]';
const TEXT_BOXES = 'textarea, input:not([type=checkbox], [type=radio], [type=file])';

/**
 * Makes a double click, or a key that is held down, press a control once. The first press may put another control
 * under the pointer, or change this one's meaning.
 */
export function pressControlsOnce(): void {
  for (const type of ['mousedown', 'click'] as const)
    addEventListener(type, (event) => event.detail > 1 && drop(event), true);
  addEventListener('keydown', (event) => event.repeat && event.key === 'Enter' && drop(event), true);
}

function drop(event: Event): void {
  const { target } = event;
  if (!(target instanceof Element) || !target.closest(CONTROLS) || target.matches(TEXT_BOXES)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}
