// Everything on the page is made here, from text nodes, so nothing that anyone wrote becomes markup.

const SVG = "http://www.w3.org/2000/svg";

export const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children);
  return element;
}

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);

/** Follows new lines only for a reader who was at the last one. */
export function keepingScroll(list, change) {
  const wasAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 8;
  const { scrollTop } = list;
  change();
  list.scrollTop = wasAtEnd ? list.scrollHeight : scrollTop;
}
