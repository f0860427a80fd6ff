// The map's coordinates are in pixel widths, with y upwards and the top left of what is shown at 0, 0.
import { state } from "./state.js";

/** @import { Point } from "./state.js" */

function frame() {
  const { width, height, left, top, aspect } = state.shown ?? { width: 1, height: 1, left: 0, top: 0, aspect: 1 };
  return { width, height, left, top, aspect, turn: (Number(state.shared.rotate ?? 0) * Math.PI) / 180 };
}

export function extent() {
  const { width, height, aspect } = frame();
  return [0, -height * aspect, width, 0];
}

/**
 * @param {number[]} at
 * @param {number} turn
 */
function turned([x, y], turn) {
  const [, bottom, right] = extent();
  const [dx, dy] = [x - right / 2, y - bottom / 2];
  return [right / 2 + dx * Math.cos(turn) - dy * Math.sin(turn), bottom / 2 + dx * Math.sin(turn) + dy * Math.cos(turn)];
}

/** @param {Point} point */
export function toMap({ X, Y }) {
  const { left, top, aspect, turn } = frame();
  return turned([X - left, (top - Y) * aspect], turn);
}

/**
 * @param {number[]} at
 * @returns {Point}
 */
export function toPage(at) {
  const { left, top, aspect, turn } = frame();
  const [x, y] = turned(at, -turn);
  return { X: Math.round(100 * (x + left)) / 100, Y: Math.round(100 * (top - y / aspect)) / 100 };
}

/**
 * Returns a place in the pixels that are shown, with the first one's centre at 0, 0.
 * @param {number[]} at
 */
export const toPixel = ([x, y]) => [x - 0.5, -y / frame().aspect - 0.5];

/** @param {number} pixels */
export function spellLength(pixels, digits = 3) {
  const microns = pixels * (state.shown?.pixelSize ?? 0);
  const [value, unit] = !microns ? [pixels, "px"] : microns < 1 ? [microns * 1000, "nm"] : microns < 1000 ? [microns, "µm"] : [microns / 1000, "mm"];
  return `${Number(value.toPrecision(digits))} ${unit}`;
}
