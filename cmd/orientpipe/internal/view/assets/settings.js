// The form of settings. A side's flags are only those that were changed, so that the preset decides the rest.
import { choice, element, find, onClick, say } from "./dom.js";
import { askFor, latest } from "./server.js";
import { announce, on, parameters, remember, state } from "./state.js";

const form = find("#settings", HTMLFormElement);
const ofPreset = ["sigma", "gradient", "presmooth", "inner", "weight", "channels", "decoder"];
export const sharedFlags = ["rotate", "relative-to", "colormap"];

/** Each slider's way to its flag and back. @type {Record<string, [(position: number) => string, (value: string) => number]>} */
const sliders = {
  sigma: [(position) => (position ? String(Number((2 ** position / 1.5).toPrecision(2))) : "auto"), (value) => Math.log2(1.5 * Number(value)) || 0],
  rotate: [String, Number],
  noise: [String, Number],
};

function fill() {
  const settings = state.shown?.settings ?? {};
  for (const field of form.elements) {
    if (!(field instanceof HTMLInputElement || field instanceof HTMLSelectElement) || !field.name) continue;
    const value = settings[field.name.replace("-", "_")];
    if (field instanceof HTMLInputElement && field.type === "checkbox") field.checked = Boolean(value);
    else field.value = field.name === "cell" && !value ? "" : String(value ?? "");
  }
  for (const [name, [, position]] of Object.entries(sliders)) {
    const slider = find(`#${name}`, HTMLInputElement);
    if (slider !== document.activeElement) slider.valueAsNumber = position(String(settings[name]));
  }
  const compared = state.sides.length > 1;
  element("#compare").ariaPressed = String(compared);
  element("#sides").hidden = element("#captions").hidden = !compared;
  [...element("#captions").children].forEach((caption, i) => (caption.textContent = describe(i)));
}

/** @param {number} side */
export function describe(side) {
  const { preset = "default", ...rest } = state.sides[side] ?? {};
  return [preset, ...Object.entries(rest).map((flag) => flag.join(" "))].join(", ");
}

/** What has been asked for, and takes effect if the server accepts it. */
let wanted = { sides: state.sides, shared: state.shared };

const apply = latest(
  async (signal) => {
    const flags = Object.entries({ ...wanted.sides[state.side], ...wanted.shared }).map(([name, value]) => [`--${name}`, value]);
    const { image, plane } = parameters();
    const shown = await askFor("image", { image, plane, ...Object.fromEntries(flags) }, { signal });
    if (image !== state.image || plane !== state.plane) return void apply(); // the answer is about another plane
    const first = !state.shown;
    Object.assign(state, structuredClone(wanted), { shown });
    say("#refused", "");
    remember();
    announce(first ? "plane" : "settings");
  },
  (why) => say("#refused", why),
);

/**
 * Sets a flag, or with an empty value takes it back.
 * @param {string} name
 * @param {string} value
 */
export function set(name, value) {
  // A refused value is dropped, and one that is still on its way is kept.
  if (!element("#refused").hidden) wanted = structuredClone({ sides: state.sides, shared: state.shared });
  const flags = sharedFlags.includes(name) ? wanted.shared : wanted.sides[state.side];
  for (const dropped of [name, ...(name === "preset" ? ofPreset : [])]) delete flags[dropped];
  if (value) flags[name] = value;
  void apply();
}

const chooseSide = choice("#sides", (side) => {
  state.side = Number(side);
  void apply();
});

export function toggleComparison() {
  const [kept] = wanted.sides;
  wanted.sides = wanted.sides.length > 1 ? [kept] : [kept, { preset: kept.preset === "tensor" ? "default" : "tensor" }];
  state.sides = structuredClone(wanted.sides);
  chooseSide(String(wanted.sides.length - 1));
}

/** @param {{decoders: string[], colormaps: string[]}} session */
export function start({ decoders, colormaps }) {
  wanted = structuredClone({ sides: state.sides, shared: state.shared });
  element("#decoders").append(...decoders.map((name) => new Option(name)));
  element("[name=colormap]").append(...colormaps.map((name) => new Option(name)));
  element(`#sides [value="${state.side}"]`).ariaPressed = "true";
  say("#refused", "");
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.type === "checkbox") set(target.name, target.checked ? "true" : "");
  else if ((target instanceof HTMLInputElement || target instanceof HTMLSelectElement) && target.name) set(target.name, target.value.trim());
});
for (const [name, [value]] of Object.entries(sliders)) {
  const slider = find(`#${name}`, HTMLInputElement);
  slider.addEventListener("input", () => set(name, value(slider.valueAsNumber)));
}
onClick("#compare", toggleComparison);
on(["plane", "settings"], fill);
