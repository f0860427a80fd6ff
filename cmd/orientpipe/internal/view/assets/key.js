// The key and the scale bar, on the screen and in a figure.
import { blank, find } from "./dom.js";
import { spellLength } from "./frame.js";
import { map } from "./stage.js";
import { state } from "./state.js";

/** @param {CanvasRenderingContext2D} pen */
function drawWheel(pen) {
  const [x, y, radius] = [14, 62, 30];
  const wheel = state.shown?.wheel ?? [];
  pen.fillText(state.layer === "relative" ? "Relative angle" : "Orientation", 8, 16);
  ["90°", "0°", "−90°"].forEach((label, i) => pen.fillText(label, x + (i === 1 ? radius + 5 : 22), y + 4 + (i - 1) * (radius + 2)));
  wheel.forEach((colour, bin) => {
    const from = Math.PI / 2 - ((bin + 1) * Math.PI) / wheel.length;
    pen.fillStyle = colour;
    pen.beginPath();
    pen.moveTo(x, y);
    pen.arc(x, y, radius, from, from + (1.2 * Math.PI) / wheel.length);
    pen.fill();
  });
}

/** @param {CanvasRenderingContext2D} pen */
function drawRamp(pen) {
  pen.fillText("Coherence", 8, 16);
  pen.fillText("1", 32, 36);
  pen.fillText("0", 32, 96);
  const ramp = pen.createLinearGradient(0, 28, 0, 96);
  ramp.addColorStop(0, "#fff");
  ramp.addColorStop(1, "#000");
  pen.fillStyle = ramp;
  pen.fillRect(12, 28, 14, 68);
}

/** @param {CanvasRenderingContext2D} pen */
function drawAxes(pen) {
  pen.fillText("Fibres along", 8, 16);
  ["x, across", "y, down", "z, through"].forEach((label, axis) => pen.fillText(label, 28, 41 + 26 * axis));
  ["#ff2626", "#26ff26", "#2626ff"].forEach((colour, axis) => {
    pen.fillStyle = colour;
    pen.fillRect(8, 30 + 26 * axis, 14, 14);
  });
}

/** @type {Record<string, (pen: CanvasRenderingContext2D) => void>} */
const keys = { coherence: drawRamp, "3d": drawAxes };

/**
 * Draws within 300 by 110 pixels from the pen's origin.
 * @param {CanvasRenderingContext2D} pen
 */
export function drawKey(pen) {
  const panel = (/** @type {number[]} */ ...[x, y, width, height]) => {
    pen.fillStyle = "#000b";
    pen.beginPath();
    pen.roundRect(x, y, width, height, 6);
    pen.fill();
    pen.fillStyle = "#fff";
  };
  const hasKey = state.layer !== "input";
  pen.font = "11px system-ui, sans-serif";
  if (hasKey) {
    panel(0, 0, 92, 110);
    (keys[state.layer] ?? drawWheel)(pen);
  }
  // The longest bar of 1, 2 or 5 times a power of ten that fits.
  const unit = state.shown?.pixelSize || 1;
  const perPixel = unit * (map.getView().getResolution() ?? 1);
  const decade = 10 ** Math.floor(Math.log10(160 * perPixel));
  const length = decade * ([5, 2].find((factor) => factor * decade <= 160 * perPixel) ?? 1);
  const left = hasKey ? 98 : 0;
  panel(left, 76, length / perPixel + 16, 34);
  pen.fillRect(left + 8, 98, length / perPixel, 4);
  pen.fillText(spellLength(length / unit), left + 8, 92);
}

map.on("postrender", () => state.shown && drawKey(blank(find("#key", HTMLCanvasElement)).pen));
