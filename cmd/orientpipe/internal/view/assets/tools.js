// Drawing and editing on the map.
import { choice, element } from "./dom.js";
import { drawing, edit, isOnPlane, select } from "./drawing.js";
import { toMap, toPage } from "./frame.js";
import { showProfile } from "./profile.js";
import { set } from "./settings.js";
import { map } from "./stage.js";
import { on, state } from "./state.js";
import * as ol from "./openlayers/ol.js";

/** @import { Point, Shape } from "./state.js" */

const [outlines, marks] = [new ol.VectorSource(), new ol.VectorSource()];
/** The selected shape, which can be moved, and what of it can be dragged. @type {ol.Collection<ol.Feature>[]} */
const [movable, draggable] = [new ol.Collection(), new ol.Collection()];
const handles = new ol.VectorSource({ features: draggable });

const [white, black] = [new ol.Fill({ color: "#fff" }), new ol.Stroke({ color: "#000", width: 1.5 })];
const handle = new ol.Style({ image: new ol.Circle({ radius: 5, fill: white, stroke: black }) });
const shadow = new ol.Style({ stroke: new ol.Stroke({ color: "#000a", width: 4 }), fill: new ol.Fill({ color: "#ffffff01" }) });
const sketch = [shadow, handle, new ol.Style({ stroke: new ol.Stroke({ color: "#fff", width: 2 }) })];

/** @param {import("ol/Feature.js").FeatureLike} feature */
function style(feature) {
  const index = feature.get("index");
  const { Name, Boundary } = drawing.shapes[index] ?? {};
  const stroke = new ol.Stroke({ color: index === drawing.selected ? "#ffd83d" : "#fff", width: 2, lineDash: Boundary ? [7, 6] : undefined });
  const text = new ol.Text({ text: Name, font: "600 12px system-ui, sans-serif", fill: white, stroke: new ol.Stroke({ color: "#000", width: 3 }) });
  return [shadow, new ol.Style({ stroke, text })];
}

const outlineLayer = new ol.VectorLayer({ source: outlines, style });
map.addLayer(outlineLayer);
map.addLayer(new ol.VectorLayer({ source: marks, style: new ol.Style({ image: new ol.Circle({ radius: 6, fill: new ol.Fill({ color: "#ffd83d" }), stroke: black }) }) }));
map.addLayer(new ol.VectorLayer({ source: handles, style: handle, className: "handles" }));

/**
 * Returns the outline of a rectangle or an ellipse with those corners.
 * @param {string} kind
 * @param {Point[]} corners
 */
function ringOf(kind, corners) {
  const [a, b, , d] = corners;
  const onEllipse = (/** @type {unknown} */ _, /** @type {number} */ i) => {
    const [u, v] = [Math.cos, Math.sin].map((wave) => (1 + wave((i * Math.PI) / 32)) / 2);
    const at = (/** @type {"X" | "Y"} */ axis) => Math.round(100 * (a[axis] + u * (b[axis] - a[axis]) + v * (d[axis] - a[axis]))) / 100;
    return { X: at("X"), Y: at("Y") };
  };
  return kind === "ellipse" ? Array.from({ length: 64 }, onEllipse) : corners;
}

/**
 * Moves one corner of a box. The opposite one stays, and the sides keep their directions.
 * @param {Point[]} corners
 * @param {number} nth
 * @param {Point} to
 */
function resized(corners, nth, to) {
  const [next, fixed, last] = [1, 2, 3].map((i) => corners[(nth + i) % 4]);
  const [u, v, w] = [next, last, to].map(({ X, Y }) => [X - fixed.X, Y - fixed.Y]);
  const cross = (/** @type {number[]} */ a, /** @type {number[]} */ b) => a[0] * b[1] - a[1] * b[0];
  const along = (/** @type {number[]} */ way, /** @type {number} */ share) => ({ X: fixed.X + share * way[0], Y: fixed.Y + share * way[1] });
  const moved = [to, along(u, cross(w, v) / cross(u, v)), fixed, along(v, cross(u, w) / cross(u, v))];
  return Math.abs(cross(w, v) * cross(u, w)) > 1e-3 ? corners.map((_, i) => moved[(i - nth + 4) % 4]) : corners;
}

/** @param {Point[][]} rings */
function toCoordinates(rings) {
  return rings.filter((ring) => ring.length).map((ring) => [...ring, ring[0]].map(toMap));
}

/** @param {ol.Feature} feature */
const ringsOf = (feature) => /** @type {ol.Polygon} */ (feature.getGeometry()).getCoordinates().map((ring) => ring.slice(0, -1).map(toPage));

function showShapes() {
  outlines.clear(true);
  outlines.addFeatures(drawing.shapes.flatMap((shape, index) => (isOnPlane(shape) ? [new ol.Feature({ geometry: new ol.Polygon(toCoordinates(shape.Rings)), index })] : [])));
  const [X, Y] = (state.shared["relative-to"] ?? "").split(",").map((v) => Number(v) + 0.5);
  marks.clear();
  if (Y !== undefined) marks.addFeature(new ol.Feature(new ol.Point(toMap({ X, Y }))));
  element("#no-centre").hidden = Y === undefined;
  showHandles();
}

function showHandles() {
  const feature = outlines.getFeatures().find((f) => f.get("index") === drawing.selected);
  movable.clear();
  draggable.clear();
  outlines.changed();
  if (!feature) return;
  const { Corners, Kind = "" } = drawing.shapes[drawing.selected];
  movable.push(feature);
  if (!Corners) draggable.push(feature);
  Corners?.forEach((corner, nth) => {
    const point = new ol.Point(toMap(corner));
    point.on("change", () => {
      feature.set("corners", resized(Corners, nth, toPage(point.getCoordinates())));
      feature.setGeometry(new ol.Polygon(toCoordinates([ringOf(Kind, feature.get("corners"))])));
    });
    draggable.push(new ol.Feature(point));
  });
}

/** @param {number[]} shift How far the whole shape has moved on the map. */
function finishEditing([dx, dy] = [0, 0]) {
  const feature = movable.item(0);
  edit((shapes) => {
    const shape = shapes[drawing.selected];
    shape.Corners &&= /** @type {Point[]} */ (feature.get("corners") ?? shape.Corners).map(toMap).map(([x, y]) => toPage([x + dx, y + dy]));
    shape.Rings = shape.Corners ? [ringOf(shape.Kind ?? "", shape.Corners)] : ringsOf(feature);
  });
}

const translate = new ol.Translate({ features: movable });
const modify = new ol.Modify({ features: draggable, style: handle });
translate.on("translateend", ({ coordinate: [x, y], startCoordinate: [x0, y0] }) => {
  if (x !== x0 || y !== y0) finishEditing([x - x0, y - y0]);
});
modify.on("modifyend", () => setTimeout(finishEditing));

/** @param {Omit<Shape, "Name">} shape */
function add(shape) {
  let number = drawing.shapes.length + 1;
  while (drawing.shapes.some(({ Name }) => Name === `Region ${number}`)) number++;
  edit((shapes) => (drawing.selected = shapes.push({ Name: `Region ${number}`, ...shape }) - 1));
}

/** @param {string} Kind */
function boxTool(Kind) {
  const box = ol.createBox();
  const tool = new ol.Draw({
    type: "Circle", freehand: true, style: sketch,
    geometryFunction(coordinates, earlier, projection) {
      const geometry = /** @type {ol.Polygon} */ (box(coordinates, earlier, projection));
      const corners = geometry.getCoordinates()[0].slice(0, 4).map(toPage);
      geometry.set("corners", corners);
      geometry.setCoordinates(toCoordinates([ringOf(Kind, corners)]));
      return geometry;
    },
  });
  tool.on("drawend", ({ feature }) => {
    const geometry = /** @type {ol.Polygon} */ (feature.getGeometry());
    if (geometry.getArea() >= 1) add({ Kind, Corners: geometry.get("corners"), Rings: [ringOf(Kind, geometry.get("corners"))] });
  });
  return tool;
}

/** @type {Record<string, ol.Draw>} */
const tools = {
  rectangle: boxTool("rectangle"),
  ellipse: boxTool("ellipse"),
  polygon: new ol.Draw({ type: "Polygon", style: sketch }),
  line: new ol.Draw({
    type: "Circle", freehand: true, style: sketch,
    geometryFunction(coordinates, earlier) {
      const line = earlier ?? new ol.LineString([]);
      line.setCoordinates([coordinates[0], coordinates.at(-1)]);
      return line;
    },
  }),
  centre: new ol.Draw({ type: "Point", style: sketch }),
};
tools.polygon.on("drawend", ({ feature }) => add({ Rings: ringsOf(feature) }));
tools.line.on("drawend", ({ feature }) => showProfile(/** @type {ol.LineString} */ (feature.getGeometry()).getCoordinates()));
tools.centre.on("drawend", ({ feature }) => {
  const { X, Y } = toPage(/** @type {ol.Point} */ (feature.getGeometry()).getCoordinates());
  set("relative-to", [X - 0.5, Y - 0.5].map((v) => v.toFixed(1)).join(","));
});

let finished = 0;
export const chooseTool = choice("#tools", (name) => {
  for (const [own, tool] of Object.entries(tools)) tool.setActive(own === name);
  for (const tool of [translate, modify]) tool.setActive(name === "move");
  element("#map").style.cursor = name === "move" ? "" : "crosshair";
});
for (const tool of [translate, modify, ...Object.values(tools)]) map.addInteraction(tool);
for (const tool of Object.values(tools)) {
  tool.on("drawend", () => {
    finished = performance.now();
    setTimeout(() => chooseTool("move"));
  });
}
chooseTool("move");

map.on("click", ({ pixel }) => {
  const endOfDrawing = 400; // ms, within which a click is still part of it
  if (!translate.getActive() || performance.now() - finished < endOfDrawing) return;
  // Of shapes within each other, the smallest is meant.
  const hit = map.getFeaturesAtPixel(pixel, { layerFilter: (layer) => layer === outlineLayer, hitTolerance: 4 });
  const area = (/** @type {import("ol/Feature.js").FeatureLike} */ feature) => Math.abs(/** @type {ol.Polygon} */ (feature.getGeometry()).getArea());
  select(hit.toSorted((a, b) => area(a) - area(b))[0]?.get("index") ?? -1);
});
on(["drawing", "settings"], showShapes);
on(["selection"], showHandles);
