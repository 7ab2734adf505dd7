// Keeps the labels off each other, which matters most on a small screen.

/** The earlier stay where they are. The name of a place can be read only on its floor. */
const KINDS = ["place", "character", "thing"];

function overlap(one: DOMRect, other: DOMRect): boolean {
  return one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;
}

/** Moves each label down until it is clear of the earlier ones. */
export function spreadLabels(layer: HTMLElement): void {
  const labels = KINDS.flatMap((kind) => [...layer.querySelectorAll<HTMLElement>(`.label.${kind}`)]);
  for (const label of labels) label.style.translate = "";
  const placed: DOMRect[] = [];
  for (const [label, box] of labels.map((it) => [it, it.getBoundingClientRect()] as const)) {
    const top = box.top;
    for (const other of placed.sort((upper, lower) => upper.top - lower.top)) {
      if (overlap(box, other)) box.y = other.bottom + 1;
    }
    placed.push(box);
    label.style.translate = `0 ${String(box.top - top)}px`;
  }
}
