// Which image is shown, and which of its series, channels, slices and times.
import { element, find, onClick } from "./dom.js";
import { askFor, latest } from "./server.js";
import { announce, on, parameters, remember, state } from "./state.js";

const images = find("#images", HTMLSelectElement);

export const open = latest(
  async (signal) => {
    images.selectedIndex = state.image;
    document.title = `${state.images[state.image]} – orientpipe`;
    element("#busy").hidden = false;
    remember();
    state.shown = await askFor("image", parameters(), { signal });
    announce("plane");
  },
  (why) => {
    state.shown = null;
    element("#failed h2").textContent = `${state.images[state.image]} cannot be shown`;
    element("#failed p").textContent = why;
    announce("plane");
  },
);

/** @param {number} by */
export function stepImage(by) {
  const count = state.images.length;
  Object.assign(state, { image: (state.image + by + count) % count, plane: 0 });
  void open();
}

/** @param {number} by */
export function stepPlane(by) {
  const count = state.shown?.planes.length ?? 1;
  state.plane = (state.plane + by + count) % count;
  void open();
}

/**
 * Goes to the plane with that place on one axis which is most like the present one on the others.
 * @param {number[][]} planes
 * @param {number} axis
 * @param {number} place
 */
function moveTo(planes, axis, place) {
  const likeness = planes.map((plane) => (plane[axis] === place ? plane.filter((at, i) => at === planes[state.plane][i]).length : -1));
  state.plane = likeness.indexOf(likeness.reduce((a, b) => Math.max(a, b)));
  void open();
}

let built = "";

function showAxes() {
  const { planes, series } = state.shown ?? { planes: [[1]], series: [] };
  const here = planes[state.plane] ?? planes[0];
  const controls = ["Series", "Channel", "Slice", "Time"].flatMap((title, axis) => {
    const places = [...new Set(planes.filter((plane) => !axis || plane[0] === here[0]).map((plane) => plane[axis]))];
    return places.length > 1 ? [{ title, axis, places }] : [];
  });
  // A slider that is being dragged must stay.
  if (built !== (built = JSON.stringify([state.image, here[0], controls]))) {
    element("#axes").replaceChildren(
      ...controls.map(({ title, axis, places }) => {
        const control = axis < 2 ? document.createElement("select") : Object.assign(document.createElement("input"), { type: "range", max: String(places.length - 1) });
        const name = (/** @type {number} */ at) => (axis ? series[here[0] - 1].channels[at - 1] : series[at - 1].name) || String(at);
        if (axis < 2) control.append(...places.map((at, i) => new Option(name(at), String(i))));
        control.addEventListener("input", () => moveTo(planes, axis, places[Number(control.value)]));
        const label = document.createElement("label");
        label.append(title, control);
        return label;
      }),
    );
  }
  controls.forEach(({ title, axis, places }, i) => {
    const label = element("#axes").children[i];
    label.childNodes[0].textContent = axis < 2 ? title : `${title} ${here[axis]}`;
    if (label.lastChild !== document.activeElement) Object.assign(label.children[0], { value: places.indexOf(here[axis]) });
  });
  element("#planes").hidden = controls.length === 0;
}

export function start() {
  for (const name of state.images) images.add(new Option(name));
  void open();
}

on(["plane"], () => {
  element("#failed").hidden = Boolean(state.shown);
  element("#busy").hidden = true;
  showAxes();
});
images.addEventListener("change", () => stepImage(images.selectedIndex - state.image));
onClick("#previous", () => stepImage(-1));
onClick("#next", () => stepImage(1));
