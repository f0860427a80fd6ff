/**
 * @typedef {Record<string, string>} Flags Those of `map`, by name.
 * @typedef {{X: number, Y: number}} Point In pixels from the corner of the page before it is cropped or rotated.
 * @typedef {object} Shape
 * @property {string} Name
 * @property {Point[][]} Rings
 * @property {string} [Kind]
 * @property {Point[]} [Corners]
 * @property {boolean} [Boundary]
 * @property {number} [Channel]
 * @property {number} [Slice]
 * @property {number} [Time]
 * @typedef {object} Plane
 * @property {number} width
 * @property {number} height
 * @property {number} left
 * @property {number} top
 * @property {number} aspect
 * @property {number} pixelSize
 * @property {number} levels
 * @property {number} tileSide
 * @property {number[][]} planes The series, channel, slice and time of each of the file's.
 * @property {{name: string, channels: string[]}[]} series
 * @property {string[]} notes
 * @property {string[]} wheel
 * @property {boolean} stack Whether it is a slice of one.
 * @property {Record<string, unknown>} settings
 */

export const state = {
  /** @type {string[]} */
  images: [],
  image: 0,
  plane: 0,
  layer: "overlay",
  /** The flags of each side of the view, and the side that is being edited. @type {Flags[]} */
  sides: [{}],
  side: 0,
  /** The flags that both sides share. @type {Flags} */
  shared: {},
  /** What is shown, or null while there is nothing. @type {Plane | null} */
  shown: null,
};

/** The parameters that name the plane, and the settings of one side. */
export function parameters(side = state.side) {
  const flags = Object.entries({ ...state.sides[side], ...state.shared }).map(([name, value]) => [`--${name}`, value]);
  return { image: state.image, plane: state.plane, ...Object.fromEntries(flags) };
}

/** @typedef {"plane" | "settings" | "drawing" | "kept" | "selection"} Change */
const changes = new EventTarget();

/** @param {Change} change */
export const announce = (change) => changes.dispatchEvent(new Event(change));

/**
 * @param {Change[]} kinds
 * @param {() => unknown} action
 */
export function on(kinds, action) {
  for (const kind of kinds) changes.addEventListener(kind, () => action());
}

/** Keeps the place and the settings over a reload. */
export function remember() {
  const { image, plane, layer, sides, side, shared } = state;
  sessionStorage.setItem(location.pathname, JSON.stringify({ image, plane, layer, sides, side, shared }));
}

export const recall = () => Object.assign(state, JSON.parse(sessionStorage.getItem(location.pathname) ?? "{}"));
