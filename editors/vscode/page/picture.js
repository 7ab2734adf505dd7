// The page in the picture's panel. As an image, the SVG can run nothing.

/* global acquireVsCodeApi, addEventListener, document */

import { html } from "../../../server/assets/dom.js";
import { viewport } from "../../../server/assets/viewport.js";
import "./picture.css";

const title = html("h1", {});
const notice = html("p", { role: "status" });
const image = html("img", { alt: "The story's stages, and what leads from one to the next", draggable: false });
const view = viewport(image, "The picture", () => image.naturalWidth);
view.element.hidden = true;
document.body.append(title, notice, view.element);

// A new version of the same world keeps the reader's zoom.
function draw(source) {
  const scale = view.element.hidden ? undefined : parseFloat(image.style.width) / image.naturalWidth;
  image.onload = () => {
    view.element.hidden = false;
    if (scale) {
      image.style.width = `${scale * image.naturalWidth}px`;
    } else {
      view.begin();
    }
  };
  image.src = source;
}

addEventListener("message", ({ data: { heading, svg, remark } }) => {
  if (heading !== title.textContent) {
    title.textContent = heading;
    view.element.hidden = true;
  }
  const isStale = svg === undefined && !view.element.hidden;
  notice.textContent = isStale ? `This picture is out of date. ${remark}` : (remark ?? "");
  image.classList.toggle("stale", isStale);
  if (svg === undefined) return;
  const source = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  if (view.element.hidden || source !== image.src) draw(source);
});

acquireVsCodeApi().postMessage("loaded");
