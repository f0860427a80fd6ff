import { choice, element, find } from "./dom.js";
import { drawing, remove, select, undo } from "./drawing.js";
import "./export.js";
import * as planes from "./planes.js";
import "./pointer.js";
import { ask, askFor } from "./server.js";
import * as settings from "./settings.js";
import { fit, refresh, showInFull } from "./stage.js";
import { on, recall, remember, state } from "./state.js";
import { chooseTool } from "./tools.js";

const chooseLayer = choice("#layers", (layer) => {
  state.layer = layer;
  remember();
  refresh();
});

on(["settings", "kept"], () => {
  const relative = find("#layers [value=relative]", HTMLButtonElement);
  relative.disabled = !state.shown?.settings.relative_to && !drawing.shapes.some((shape) => shape.Boundary);
  relative.title = relative.disabled ? "Set a centre, or make a region a boundary" : "6";
  if (relative.disabled && state.layer === "relative") chooseLayer("overlay");
});

on(["plane"], () => {
  const solid = find("#layers [value='3d']", HTMLButtonElement);
  solid.hidden = solid.disabled = !state.shown?.stack;
  if (solid.hidden && state.shown && state.layer === "3d") chooseLayer("overlay");
});

/** @type {Record<string, () => unknown>} */
const keys = {
  "[": () => planes.stepImage(-1), "]": () => planes.stepImage(1), ",": () => planes.stepPlane(-1), ".": () => planes.stepPlane(1),
  f: fit, 0: showInFull, s: settings.toggleComparison, delete: remove, backspace: remove,
  escape() {
    chooseTool("move");
    select(-1);
  },
  v: () => chooseTool("move"),
};
for (const tool of ["rectangle", "ellipse", "polygon", "line", "centre"]) keys[tool[0]] = () => chooseTool(tool);
element("#layers").querySelectorAll("button").forEach((button, i) => (keys[i + 1] = () => button.click()));

document.addEventListener("keydown", (event) => {
  const { target, ctrlKey, metaKey, shiftKey } = event;
  const key = event.key?.toLowerCase();
  const typing = target instanceof HTMLSelectElement || (target instanceof HTMLInputElement && !["range", "checkbox"].includes(target.type));
  // Many keyboards need AltGr for brackets, which Windows reports as Ctrl.
  const commanding = (ctrlKey || metaKey) && !event.getModifierState("AltGraph");
  const action = commanding ? { z: () => undo(shiftKey), y: () => undo(true) }[key] : keys[key];
  if (typing || !action || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  action();
});

// Notice a server that has gone before the user has drawn in vain.
setInterval(() => document.hidden || ask("run").catch(() => {}), 3000);
element("#gone").addEventListener("close", () => ask("run").then(() => location.reload(), () => {}));

const session = await askFor("session");
for (const [name, value] of Object.entries(session.flags)) (settings.sharedFlags.includes(name) ? state.shared : state.sides[0])[name] = value;
recall().images = session.images;
settings.start(session);
chooseLayer(state.layer);
planes.start();
element("#map").focus({ preventScroll: true });
