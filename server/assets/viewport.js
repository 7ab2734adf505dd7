// A picture that pans and zooms. It scrolls as any element does, so touch and the keyboard need nothing more.

import { html } from "./dom.js";

// A picture starts no smaller than this, so that its labels can be read.
const LEGIBLE = 0.85;
const ZOOM_STEP = 1.25;
const [SMALLEST, LARGEST] = [0.1, 4];

// `naturalWidth` is asked once the picture is on the page.
export function viewport(picture, label, naturalWidth) {
  const frame = html("div", { class: "window", tabindex: 0, role: "group", "aria-label": label }, picture);
  let scale;

  const fitting = () => (frame.clientWidth - 2) / naturalWidth();
  const zoomTo = (wanted) => {
    const across = (frame.scrollLeft + frame.clientWidth / 2) / frame.scrollWidth;
    const down = (frame.scrollTop + frame.clientHeight / 2) / frame.scrollHeight;
    scale = Math.min(LARGEST, Math.max(SMALLEST, wanted));
    picture.style.width = `${scale * naturalWidth()}px`;
    frame.scrollTo(across * frame.scrollWidth - frame.clientWidth / 2, down * frame.scrollHeight - frame.clientHeight / 2);
  };
  const zooms = [
    ["+", "Zoom in", () => zoomTo(scale * ZOOM_STEP)],
    ["-", "Zoom out", () => zoomTo(scale / ZOOM_STEP)],
    ["Fit", "Fit the width", () => zoomTo(fitting())],
  ];
  const button = ([text, title, zoom]) => Object.assign(html("button", { title, "aria-label": title }, text), { onclick: zoom });

  frame.onkeydown = (event) => zooms.find(([key]) => key === event.key && !event.ctrlKey && !event.metaKey)?.[2]();
  frame.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoomTo(scale * Math.exp(-event.deltaY / 300));
  };
  frame.onpointermove = (event) => {
    if (event.pointerType === "mouse" && event.buttons === 1) frame.scrollBy(-event.movementX, -event.movementY);
  };

  return {
    element: html("div", { class: "viewport" }, frame, html("div", { class: "controls" }, ...zooms.map(button))),
    begin() {
      zoomTo(Math.min(1, Math.max(LEGIBLE, fitting())));
      frame.scrollTo((frame.scrollWidth - frame.clientWidth) / 2, 0);
    },
    centreOn(part) {
      const [inner, outer] = [part.getBoundingClientRect(), frame.getBoundingClientRect()];
      frame.scrollBy(inner.x + inner.width / 2 - outer.x - outer.width / 2, inner.y + inner.height / 2 - outer.y - outer.height / 2);
    },
  };
}
