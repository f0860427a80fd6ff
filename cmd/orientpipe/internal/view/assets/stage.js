// The map, and the tiles on it.
import { element, find, onClick, say } from "./dom.js";
import { extent } from "./frame.js";
import { address, ask, askFor, reason } from "./server.js";
import { on, parameters, state } from "./state.js";
import * as ol from "./openlayers/ol.js";

const projection = new ol.Projection({ code: "page", units: "pixels" });
const interactions = ol.usualInteractions({ altShiftDragRotate: false, pinchRotate: false, doubleClickZoom: false, shiftDragZoom: false });
export const map = new ol.Map({ target: "map", controls: [], interactions, maxTilesLoading: 48, keyboardEventTarget: element("#map") });
const split = find("#split", HTMLInputElement);

/** OpenLayers tells tiles apart by this and their place, whatever their layer. */
let generation = 0;

/** Tiles is one layer of them. It keeps showing the old ones until the new ones are there. */
class Tiles {
  layer = new ol.TileLayer({ cacheSize: 96 });
  requests = new AbortController();
  query = "";

  /** @param {import("./server.js").Query | null} query */
  show(query) {
    const { shown } = state;
    if (JSON.stringify(query) === this.query) return;
    this.query = JSON.stringify(query);
    this.requests.abort();
    this.layer.setVisible(Boolean(query && shown));
    if (!query || !shown) return;
    const { signal } = (this.requests = new AbortController());
    const resolutions = Array.from({ length: shown.levels }, (_, z) => 2 ** (shown.levels - 1 - z));
    const tileGrid = new ol.TileGrid({ extent: extent(), origin: [0, 0], resolutions, tileSize: [shown.tileSide, shown.tileSide * shown.aspect] });
    const source = /** @type {ol.TileImage | null} */ (this.layer.getSource()) ?? new ol.TileImage({ projection, tileGrid, interpolate: false, transition: 0 });
    source.setTileLoadFunction((tile) => {
      const [z, x, y] = tile.getTileCoord();
      void load(/** @type {ol.ImageTile} */ (tile), { ...query, level: shown.levels - 1 - z, x, y }, shown.tileSide, signal);
    });
    source.setTileUrlFunction(String, String(++generation));
    this.layer.setSource(source);
  }

  clear() {
    this.show(null);
    this.layer.setSource(null);
    this.layer.clearRenderer();
  }
}

const sides = [new Tiles(), new Tiles()];
const leftOut = new Tiles();
for (const { layer } of [...sides, leftOut]) map.addLayer(layer);
let [leftOutWords, volumeWords, tileFailure] = ["", "", ""];

/**
 * @param {ol.ImageTile} tile
 * @param {import("./server.js").Query} query
 * @param {number} side
 * @param {AbortSignal} signal
 */
async function load(tile, query, side, signal) {
  const failedState = 3;
  const picture = Object.assign(new Image(), { src: address("tile", query) });
  let cancel = () => {};
  try {
    await new Promise((resolve, reject) => {
      cancel = () => reject((picture.src = ""));
      signal.addEventListener("abort", cancel);
      if (signal.aborted) cancel();
      picture.decode().then(resolve, reject);
    });
    tile.setImage(padded(picture, side));
    if (query.layer !== "left-out" && !signal.aborted) void findLeftOut({ ...parameters(), level: query.level, layer: query.layer === "3d" ? "3d" : "" });
  } catch {
    tile.setState(failedState);
    // A picture does not say why it failed.
    await ask("tile", query, { signal }).catch((error) => signal.aborted || (tileFailure = reason(error)));
    showNotes();
  } finally {
    signal.removeEventListener("abort", cancel);
  }
}

/**
 * A tile at the page's edge is smaller than the others, and would be stretched.
 * @param {HTMLImageElement} picture
 * @param {number} side
 */
function padded(picture, side) {
  if (picture.width === side && picture.height === side) return picture;
  const canvas = Object.assign(document.createElement("canvas"), { width: side, height: side });
  canvas.getContext("2d")?.drawImage(picture, 0, 0);
  return canvas;
}

let examined = "";

/** @param {import("./server.js").Query} query */
async function findLeftOut(query) {
  const key = String(["image", "plane", "level", "layer", "--as-is", "--plane"].map((name) => query[name]));
  if (examined === key) return;
  examined = key;
  const words = await askFor("left-out", query).catch(() => "");
  if (examined !== key) return;
  [leftOutWords, volumeWords] = query.layer ? ["", words] : [words, ""];
  refresh();
}

function showNotes() {
  const notes = [tileFailure, state.layer === "3d" && volumeWords, leftOutWords && `${leftOutWords} (pink)`, ...(state.shown?.notes ?? [])];
  say("#note", notes.filter(Boolean).join("; "));
}

let [drawings, shownLayer] = [0, ""];

/** Asks for the tiles that have changed. */
export function refresh() {
  const contrast = Object.fromEntries([...new FormData(find("#contrast", HTMLFormElement))].map(([name, value]) => [name, String(value)]));
  if (shownLayer !== (shownLayer = state.layer)) tileFailure = "";
  const drawing = state.layer === "relative" ? drawings : 0;
  sides.forEach((tiles, i) => tiles.show(state.sides[i] ? { ...parameters(i), ...contrast, layer: state.layer, drawing } : null));
  leftOut.show(leftOutWords ? { ...parameters(), layer: "left-out" } : null);
  split.hidden = state.sides.length < 2;
  showNotes();
}

// The right side is drawn over the left, from the split on.
sides[1].layer.on("prerender", (event) => {
  const pen = /** @type {CanvasRenderingContext2D} */ (event.context);
  const [width, height] = map.getSize() ?? [0, 0];
  const from = width * split.valueAsNumber;
  pen.save();
  pen.beginPath();
  for (const corner of [[from, 0], [width, 0], [width, height], [from, height]]) {
    const [x, y] = ol.getRenderPixel(event, corner);
    pen.lineTo(x, y);
  }
  pen.closePath();
  pen.clip();
});
sides[1].layer.on("postrender", (event) => {
  const pen = /** @type {CanvasRenderingContext2D} */ (event.context);
  const from = (map.getSize()?.[0] ?? 0) * split.valueAsNumber;
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, ol.getRenderPixel(event, [from + 2, 0])[0], pen.canvas.height);
  pen.restore();
});
split.addEventListener("input", () => map.render());

/**
 * Returns the side that shows at a pixel of the screen.
 * @param {number[]} pixel
 */
export const sideAt = ([x]) => Number(state.sides.length > 1 && x > (map.getSize()?.[0] ?? 0) * split.valueAsNumber);

export const fit = () => map.getView().fit(extent(), { padding: [48, 12, 12, 12] });
export const showInFull = () => map.getView().setResolution(1);

export function isPreview() {
  const grid = sides[0].layer.getSource()?.getTileGrid();
  return Boolean(grid && grid.getResolution(grid.getZForResolution(map.getView().getResolution() ?? 1)) > 1);
}

let [framed, shownImage] = ["", -1];
on(["plane"], () => {
  [leftOutWords, tileFailure, examined] = ["", "", ""];
  // Pictures of one size keep the view. Planes of one file also keep each other's tiles until their own have come.
  const reframed = !state.shown || framed !== String([extent(), state.shown.aspect]);
  if (reframed || shownImage !== state.image) for (const tiles of [...sides, leftOut]) tiles.clear();
  shownImage = state.image;
  if (reframed) {
    const [, bottom, right] = extent();
    framed = state.shown ? String([extent(), state.shown.aspect]) : "";
    map.setView(new ol.View({ projection, extent: extent(), constrainOnlyCenter: true, enableRotation: false, minResolution: 1 / 32, maxResolution: Math.max(right, -bottom, 400) / 200 }));
    fit();
  }
  refresh();
});
on(["settings"], () => {
  tileFailure = "";
  refresh();
});
on(["kept"], () => {
  drawings++;
  refresh();
});

map.on("loadstart", () => (element("#busy").hidden = false));
map.on("loadend", () => (element("#busy").hidden = true));
map.on("postrender", () => {
  element("#preview").hidden = !isPreview();
  element("#full").textContent = `${Number((100 / (map.getView().getResolution() ?? 1)).toPrecision(3))}%`;
});
onClick("#fit", fit);
onClick("#full", showInFull);
element("#contrast").addEventListener("input", refresh);
onClick("#reset", () => {
  find("#contrast", HTMLFormElement).reset();
  refresh();
});
