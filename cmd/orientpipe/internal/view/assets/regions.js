// The list of regions, with their roses and numbers.
import { blank, element, find, onClick, say } from "./dom.js";
import { drawing, edit, history, isOnPlane, remove, revert, select, undo } from "./drawing.js";
import { askFor, latest, reason } from "./server.js";
import { set } from "./settings.js";
import { on, parameters, state } from "./state.js";

/** @typedef {Record<string, string> & {rose: number[]}} Row The cells of summary.csv. */

const mostListed = 200;
/** A larger page is measured whole only when asked, since that would hold up the map. */
const mostMeasuredAtOnce = 20e6;
/** By the region's number, or "" for the page. @type {Map<string, Row>} */
let rows = new Map();
let current = false;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {number[]} shares
 */
function drawRose(canvas, shares) {
  const { pen, width } = blank(canvas);
  const [middle, most, step] = [width / 2, Math.max(...shares), Math.PI / shares.length];
  shares.forEach((share, bin) => {
    pen.fillStyle = state.shown?.wheel[bin] ?? "";
    for (const from of [Math.PI / 2 - (bin + 1) * step, (3 * Math.PI) / 2 - (bin + 1) * step]) {
      pen.beginPath();
      pen.moveTo(middle, middle);
      pen.arc(middle, middle, (middle - 1) * Math.sqrt(share / most), from, from + step * 1.05);
      pen.fill();
    }
  });
  pen.globalAlpha = 0.25;
  pen.beginPath();
  pen.arc(middle, middle, middle - 1, 0, 2 * Math.PI);
  pen.stroke();
}

/** @param {Row} row */
function describe(row) {
  const rounded = (/** @type {string} */ column, /** @type {number} */ decimals) => Number(row[column]).toFixed(decimals);
  if (!row.order) return row.message;
  return [
    `${row.mean_deg ? `mean ${rounded("mean_deg", 1)}°, ` : ""}order ${rounded("order", 3)}`,
    row.remark,
    row.anisotropy && `anisotropy ${rounded("anisotropy", 3)}`,
    row.relative_deg && `relative ${rounded("relative_deg", 1)}°, order ${rounded("relative_order", 3)}`,
  ].filter(Boolean).join("\n");
}

/**
 * @param {string} name
 * @param {string} key That of its row, or else what to say in place of its numbers.
 */
function newItem(name, key) {
  const item = /** @type {HTMLElement} */ (find("#region", HTMLTemplateElement).content.children[0].cloneNode(true));
  find(".name input", HTMLInputElement, item).value = name;
  item.dataset.key = key;
  return item;
}

/**
 * @param {number} index
 * @param {string} key
 */
function shapeItem(index, key) {
  const shape = drawing.shapes[index];
  const item = newItem(shape.Name, key);
  const [name, boundary, plane] = item.querySelectorAll("input");
  item.dataset.index = String(index);
  item.addEventListener("focusin", () => select(index));
  item.addEventListener("click", ({ target }) => target instanceof HTMLButtonElement ? remove(index) : select(index));
  name.addEventListener("change", () => edit((shapes) => (shapes[index].Name = name.value)));
  boundary.checked = Boolean(shape.Boundary);
  boundary.addEventListener("change", () => edit((shapes) => (shapes[index].Boundary = boundary.checked)));
  plane.checked = Boolean(shape.Channel || shape.Slice || shape.Time);
  find("label:last-child", HTMLElement, item).hidden = (state.shown?.planes.length ?? 0) < 2;
  plane.addEventListener("change", () => {
    const [, Channel, Slice, Time] = (plane.checked && state.shown?.planes[state.plane]) || [0, 0, 0, 0];
    edit((shapes) => Object.assign(shapes[index], { Channel, Slice, Time }));
  });
  return item;
}

const hasRegions = () => drawing.shapes.some((shape) => !shape.Boundary);

function showList() {
  let number = 0;
  const keys = drawing.shapes.map((shape) => (shape.Boundary ? "a boundary for relative angles" : String(++number)));
  const here = drawing.shapes.flatMap((shape, index) => (isOnPlane(shape) ? [index] : []));
  const items = here.filter((index, nth) => nth < mostListed || index === drawing.selected).map((index) => shapeItem(index, keys[index]));
  if (!hasRegions() && state.shown) {
    // The regions of a mask that is an image cannot be edited.
    const fixed = (rows.size > 1 ? [...rows.keys()].slice(0, mostListed) : [""]).map((key) => newItem(key ? `Label ${key}` : "Whole image", key));
    for (const item of fixed) find(".name input", HTMLInputElement, item).disabled = find("button", HTMLElement, item).hidden = true;
    items.unshift(...fixed);
  }
  element("#regions").replaceChildren(...items);
  say("#hint", here.length > mostListed ? `The first ${mostListed} of ${here.length} are listed. The table has all.` : drawing.shapes.length ? "" : "Draw on the picture to measure a part of it.");
  find("#undo", HTMLButtonElement).disabled = history().past.length === 0;
  find("#redo", HTMLButtonElement).disabled = history().future.length === 0;
  element("#revert").hidden = !drawing.revertible;
  showNumbers();
  showSelection();
}

function showNumbers() {
  for (const item of element("#regions").querySelectorAll("li")) {
    const key = item.dataset.key ?? "";
    const row = rows.get(key) ?? (key === "" && rows.size === 1 ? [...rows.values()][0] : undefined);
    const numbers = find(".numbers", HTMLElement, item);
    numbers.textContent = row ? describe(row) : Number.isNaN(Number(key)) ? key : "…";
    numbers.style.opacity = current ? "" : "0.5";
    drawRose(find("canvas", HTMLCanvasElement, item), row?.rose ?? []);
  }
}

function showSelection() {
  for (const item of element("#regions").querySelectorAll("li")) {
    item.ariaCurrent = String(item.dataset.index === String(drawing.selected));
    if (item.ariaCurrent === "true") item.scrollIntoView({ block: "nearest" });
  }
}

let asked = false;
const measure = latest(
  async (signal) => {
    const { shown } = state;
    const waits = Boolean(shown && !hasRegions() && shown.width * shown.height > mostMeasuredAtOnce && !asked);
    element("#measure").hidden = !waits;
    [current, asked] = [false, false];
    if (waits) rows = new Map();
    showNumbers();
    if (!shown || waits || drawing.image !== state.image) return;
    // The picture comes first, and a slider that is still moving cancels this.
    await new Promise((resolve) => setTimeout(resolve, 250));
    await drawing.kept;
    const answer = await askFor("statistics", parameters(), { signal });
    rows = new Map(answer.rows.map((/** @type {Row} */ row) => [row.region, row]));
    current = true;
    (hasRegions() ? showNumbers : showList)();
  },
  (why) => say("#hint", why),
);

/** @param {() => Promise<unknown>} action */
const reporting = (action) => () => action().catch((error) => say("#hint", reason(error)));

export async function save() {
  await drawing.kept;
  return Object.values(await askFor("save", {}, { method: "POST" }));
}

const chooser = find("#file", HTMLInputElement);
chooser.addEventListener("change", reporting(async () => {
  const file = chooser.files?.[0];
  if (!file) return;
  const body = await file.arrayBuffer();
  chooser.value = "";
  const { shapes: loaded, skipped } = await askFor("import", { ...parameters(), name: file.name }, { method: "POST", body });
  edit((shapes) => loaded.forEach((/** @type {import("./state.js").Shape} */ shape) => shapes.push(shape)));
  if (skipped) say("#hint", `Left out ${skipped}: lines, points, or regions of pages that this file lacks.`);
}));
onClick("#load", () => chooser.click());
onClick("#save", reporting(async () => {
  const folders = await save();
  say("#hint", folders.length ? `Saved in ${folders.join(" and ")}.` : "Nothing has been drawn or changed.");
}));
onClick("#revert", reporting(revert));
onClick("#undo", () => undo(false));
onClick("#redo", () => undo(true));
onClick("#no-centre", () => set("relative-to", ""));
onClick("#measure", () => {
  asked = true;
  return measure();
});
on(["drawing"], () => {
  rows = new Map();
  showList();
  return measure();
});
on(["settings"], measure);
on(["selection"], () => (drawing.selected >= 0 && !document.querySelector(`li[data-index="${drawing.selected}"]`) ? showList() : showSelection()));
