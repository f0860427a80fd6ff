// What is known at the pointer.
import { blank, element, find } from "./dom.js";
import { toPixel } from "./frame.js";
import { askFor, reason } from "./server.js";
import { map, sideAt } from "./stage.js";
import { on, parameters, state } from "./state.js";

/**
 * Draws the channels as bars from -90 to 90 degrees, and each mode as a line.
 * @param {number[]} channels
 * @param {number[][]} modes
 */
function plot(channels, modes) {
  const { pen, width, height } = blank(find("#channels", HTMLCanvasElement));
  const [floor, top, wheel, ink] = [height - 16, Math.max(...channels), state.shown?.wheel ?? [], pen.fillStyle];
  const barWidth = (0.7 * width) / channels.length;
  channels.forEach((value, j) => {
    const share = (j / channels.length + 0.5) % 1;
    pen.fillStyle = wheel[Math.floor(share * wheel.length)];
    for (const turn of [0, 1]) pen.fillRect((share + turn) * width - barWidth / 2, floor, barWidth, (-(floor - 4) * value) / top);
  });
  pen.fillStyle = ink;
  pen.fillRect(0, floor, width, 1);
  for (const [angle] of modes) pen.fillRect(((angle + 90) / 180) * width - 1, 0, 2, floor);
  /** @type {const} */ (["left", "center", "right"]).forEach((align, i) => {
    pen.textAlign = align;
    pen.fillText(["−90°", "0°", "90°"][i], (i * width) / 2, height - 2);
  });
}

/** @param {(number | null)[]} direction */
const spellDirection = ([azimuth, elevation, coherence]) =>
  typeof azimuth === "number" ? `azimuth ${azimuth.toFixed(1)}°, elevation ${elevation?.toFixed(1)}°, coherence ${coherence?.toFixed(2)}` : "";

/** The latest place that has yet to be asked about. One question is under way at a time. @type {import("./server.js").Query | null} */
let waiting = null;
let asking = false;

async function answer() {
  for (asking = true; waiting; ) {
    const query = waiting;
    waiting = null;
    try {
      /** @type {{modes?: number[][], channels: number[], direction?: number[]}} */
      const { modes = [], channels, direction } = await askFor("point", query);
      const found = modes.filter(([angle]) => angle !== null);
      const words = found.map(([angle, coherence]) => `${angle.toFixed(1)}°, coherence ${coherence.toFixed(2)}`).join("; and ");
      element("#readout").textContent = `x ${query.x}, y ${query.y}\n${words || spellDirection(direction ?? []) || "no orientation"}`;
      plot(found.length ? channels : [], found);
    } catch (error) {
      element("#readout").textContent = reason(error);
    }
  }
  asking = false;
}

/**
 * @param {number[]} coordinate
 * @param {number[]} pixel
 */
function point(coordinate, pixel) {
  const [x, y] = toPixel(coordinate).map(Math.round);
  if (!state.shown || x < 0 || y < 0 || x >= state.shown.width || y >= state.shown.height) return;
  waiting = { ...parameters(sideAt(pixel)), x, y, layer: state.layer };
  if (!asking) void answer();
}

map.on("pointermove", ({ coordinate, pixel, dragging }) => dragging || point(coordinate, pixel));
// With the keyboard, the middle of the view is the pointer.
element("#map").addEventListener("keyup", ({ key }) => {
  const centre = map.getView().getCenter();
  if (centre && key.startsWith("Arrow")) point(centre, map.getPixelFromCoordinate(centre));
});
on(["plane", "settings"], () => {
  element("#readout").textContent = "Point at the picture.";
  plot([], []);
});
