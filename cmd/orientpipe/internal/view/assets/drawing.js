// The shapes of the image that is shown, with their history. The server keeps each change at once.
import { say } from "./dom.js";
import { ask, askFor, latest, reason } from "./server.js";
import { announce, on, state } from "./state.js";

/** @import { Shape } from "./state.js" */

export const drawing = {
  /** The image that the shapes are of, or -1 until they have come. */
  image: -1,
  /** @type {Shape[]} */
  shapes: [],
  selected: -1,
  /** Whether they differ from a --mask that they began as. */
  revertible: false,
  fromMask: false,
  /** Settles when the server has all changes. @type {Promise<unknown>} */
  kept: Promise.resolve(),
};

/** @type {Map<number, {past: Shape[][], future: Shape[][]}>} */
const histories = new Map();

export function history() {
  const own = histories.get(drawing.image) ?? { past: [], future: [] };
  histories.set(drawing.image, own);
  return own;
}

/** @param {Shape[]} shapes */
function replace(shapes) {
  const { image } = drawing;
  Object.assign(drawing, { shapes, selected: Math.min(drawing.selected, shapes.length - 1), revertible: drawing.fromMask });
  const body = JSON.stringify(shapes);
  drawing.kept = drawing.kept
    .then(() => ask("regions", { image }, { method: "PUT", body, keepalive: body.length < 20_000 }))
    .then(() => announce("kept"), (error) => say("#hint", `The last change was not kept: ${reason(error)}`));
  announce("drawing");
}

/** @param {(shapes: Shape[]) => unknown} change */
export function edit(change) {
  if (drawing.image !== state.image) return;
  const shapes = structuredClone(drawing.shapes);
  change(shapes);
  history().past.push(drawing.shapes);
  history().future = [];
  replace(shapes);
}

/** @param {boolean} forwards */
export function undo(forwards) {
  const { past, future } = history();
  const shapes = (forwards ? future : past).pop();
  if (!shapes) return;
  (forwards ? past : future).push(drawing.shapes);
  replace(shapes);
}

/** @param {number} index */
export function select(index) {
  if (drawing.selected === index) return;
  drawing.selected = index;
  announce("selection");
}

export function remove(index = drawing.selected) {
  if (index < 0) return;
  drawing.selected = -1;
  edit((shapes) => shapes.splice(index, 1));
}

/** @param {Shape} shape */
export function isOnPlane({ Channel, Slice, Time }) {
  const planes = state.shown?.planes ?? [];
  // As in `map`, a file without an axis does not mind where on it a region was drawn.
  return [Channel, Slice, Time].every((at, i) => !at || !planes[state.plane]?.[i + 1] || at === planes[state.plane][i + 1] || planes.every((plane) => plane[i + 1] <= 1));
}

export const fetchShapes = latest(
  async (signal) => {
    const { image } = state;
    Object.assign(drawing, { image: -1, shapes: [], selected: -1, revertible: false });
    announce("drawing");
    if (!state.shown) return;
    await drawing.kept;
    const { shapes, edited, fromMask } = await askFor("regions", { image }, { signal });
    Object.assign(drawing, { image, shapes, fromMask, revertible: edited && fromMask });
    announce("drawing");
    announce("kept");
  },
  (why) => say("#hint", why),
);

/** Goes back to the regions of --mask. It can be undone. */
export async function revert() {
  history().past.push(drawing.shapes);
  await drawing.kept;
  await ask("regions", { image: drawing.image }, { method: "DELETE" });
  await fetchShapes();
}

on(["plane"], () => (drawing.image === state.image ? announce("drawing") : fetchShapes()));
