const CONTROLS = 'button, a, select, summary, label, [type=checkbox], [type=radio], [type=file]';
const TEXT_BOXES = 'textarea, input:not([type=checkbox], [type=radio], [type=file])';
/** In pixels. A hand that holds still moves less than this. */
const STILL = 8;

/** Makes each press of a control count exactly once. */
export function pressControlsOnce(): void {
  addEventListener('pointerdown', hold, true);
  // The first press of a double click, or of a key that is held down, may put another control in this one's place.
  for (const type of ['mousedown', 'click'] as const)
    addEventListener(type, (event) => event.detail > 1 && drop(event), true);
  addEventListener('keydown', (event) => event.repeat && event.key === 'Enter' && drop(event), true);
}

function controlOf({ target }: Event): HTMLElement | null {
  return target instanceof Element && !target.matches(TEXT_BOXES) ? target.closest(CONTROLS) : null;
}

/** News can move a control while it is down, and the browser would then click nothing. Moving away still cancels. */
function hold(down: PointerEvent): void {
  const control = controlOf(down);
  // A list opens as the pointer goes down.
  if (!control || control.matches('select')) return;
  control.setPointerCapture(down.pointerId);
  control.onpointermove = ({ clientX, clientY, pointerId }) => {
    if (Math.hypot(clientX - down.clientX, clientY - down.clientY) > STILL)
      control.releasePointerCapture(pointerId);
  };
}

function drop(event: Event): void {
  if (!controlOf(event)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}
