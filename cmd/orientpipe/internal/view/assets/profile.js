// A line's profile, with the edges and widths that `spikes` finds.
import { blank, element, find, onClick, say } from "./dom.js";
import { spellLength, toMap, toPage, toPixel } from "./frame.js";
import { askFor, latest } from "./server.js";
import { map } from "./stage.js";
import { on, parameters, state } from "./state.js";
import * as ol from "./openlayers/ol.js";

/** @typedef {{position: number, width: number, error: number}} Edge */

/** @type {import("./state.js").Point[]} */
let ends = [];
let drawnOn = 0;
const source = new ol.VectorSource();
const image = new ol.Circle({ radius: 3.5, fill: new ol.Fill({ color: "#ff9f1c" }), stroke: new ol.Stroke({ color: "#000" }) });
map.addLayer(new ol.VectorLayer({ source, style: [4, 2].map((width) => new ol.Style({ image, stroke: new ol.Stroke({ color: width > 2 ? "#000a" : "#fff", width }) })) }));

/**
 * @param {(number | null)[]} samples
 * @param {Edge[]} edges
 */
function plot(samples, edges) {
  const { pen, width, height } = blank(find("#profile", HTMLCanvasElement));
  const known = samples.filter((v) => v !== null).toSorted((a, b) => a - b);
  const [low, span] = [known[0], known[known.length - 1] - known[0] || 1];
  const across = (/** @type {number} */ position) => (width * position) / Math.max(1, samples.length - 1);
  pen.beginPath();
  samples.forEach((v, i) => v === null || pen[samples[i - 1] === null ? "moveTo" : "lineTo"](across(i), height - 4 - ((height - 8) * (v - low)) / span));
  pen.stroke();
  pen.fillStyle = "#ff9f1c";
  for (const { position } of edges) pen.fillRect(across(position) - 0.5, 0, 1, height);
}

const update = latest(
  async (signal) => {
    source.clear();
    element("#line").hidden = ends.length === 0 || drawnOn !== state.image || !state.shown;
    if (element("#line").hidden) return;
    const line = new ol.LineString(ends.map(toMap));
    source.addFeature(new ol.Feature(line));
    say("#widths", "Finding the edges…");
    const [from, to] = line.getCoordinates().map(toPixel);
    /** @type {{samples: (number | null)[], edges: Edge[]}} */
    const { samples, edges } = await askFor("profile", { ...parameters(), line: [...from, ...to].map((v) => v.toFixed(2)).join(",") }, { signal });
    const pixels = Math.hypot(to[0] - from[0], to[1] - from[1]);
    plot(samples, edges);
    source.addFeatures(edges.map(({ position }) => new ol.Feature(new ol.Point(line.getCoordinateAt(position / pixels)))));
    const stretch = line.getLength() / pixels;
    const widths = edges.filter(({ width }) => width).map(({ width, error }) => `${spellLength(width * stretch)} ± ${spellLength((error ?? 0) * stretch, 1)}`.replaceAll(" ", "\u00a0"));
    say("#widths", `${edges.length} ${edges.length === 1 ? "edge" : "edges"} in ${spellLength(line.getLength())}.${widths.length ? ` Widths: ${widths.join(", ")}` : ""}`);
  },
  (why) => {
    plot([], []);
    say("#widths", why);
  },
);

/** @param {number[][]} coordinates */
export function showProfile(coordinates) {
  [ends, drawnOn] = [coordinates.map(toPage), state.image];
  void update();
}

onClick("#no-line", () => showProfile([]));
on(["plane", "settings"], update);
