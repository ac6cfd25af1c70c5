import { byId } from "../dom.js";

/** @param {Node} node */
function isSelected(node) {
  const selection = getSelection();
  return selection !== null && !selection.isCollapsed && selection.containsNode(node, true);
}

/**
 * Gives an element new contents. Replacing them would end a selection, so an element with selected text keeps its old
 * ones, and is marked as behind.
 * @param {string} id
 * @param {import("../dom.js").Child[]} children
 */
export function fill(id, ...children) {
  const shown = byId(id, HTMLElement);
  const fresh = /** @type {HTMLElement} */ (shown.cloneNode());
  fresh.append(...children.flatMap((child) => child || []));
  const hasChanged = !fresh.isEqualNode(shown);
  if (shown.classList.toggle("behind", hasChanged && isSelected(shown))) return;
  if (hasChanged) shown.replaceChildren(...fresh.childNodes);
  shown.hidden = !shown.hasChildNodes();
}
