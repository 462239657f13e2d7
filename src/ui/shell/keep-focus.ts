/**
 * The browser drops the focus when its element is moved or removed, which sends the keyboard back to the top of the
 * page. This puts it back, or on the nearest `tabindex="-1"` around it: never on another button, which a second
 * Enter would press.
 */
export function keepFocus(root: HTMLElement): () => void {
  let path: HTMLElement[] = [];
  const lost = (): boolean => document.activeElement === document.body;
  root.addEventListener('focusin', (event) => {
    path = event.composedPath().filter((node) => node instanceof HTMLElement);
  });
  // Focus that is still elsewhere after the observer has had its turn was moved by the user.
  root.addEventListener('focusout', () =>
    setTimeout(() => root.contains(document.activeElement) || (path = [])),
  );
  const observer = new MutationObserver(() => {
    if (!lost()) return;
    const heir = path.find(
      (node, depth) => node.isConnected && (depth === 0 || node.getAttribute('tabindex') === '-1'),
    );
    heir?.focus({ preventScroll: heir !== path[0] });
  });
  observer.observe(root, { childList: true, subtree: true });
  return () => observer.disconnect();
}
