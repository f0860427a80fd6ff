// Taking it away: the command, a run of it, the table, the regions and a figure.
import { download, element, find, onClick, say } from "./dom.js";
import { drawing } from "./drawing.js";
import { drawKey } from "./key.js";
import { save } from "./regions.js";
import { ask, askFor, reason } from "./server.js";
import { describe } from "./settings.js";
import { isPreview, map } from "./stage.js";
import { parameters, state } from "./state.js";

const dialog = find("#export", HTMLDialogElement);
let running = false;

/**
 * @param {string} selector
 * @param {() => Promise<unknown>} action
 */
function offer(selector, action) {
  onClick(selector, () => {
    say("#export-failed", "");
    return action().catch((error) => say("#export-failed", reason(error)));
  });
}

/** @param {string} ending */
const fileName = (ending) => `${state.images[state.image].split("/").at(-1)}.${ending}`;

/** Shows a run until it ends, and returns whether it has left a report. */
async function follow() {
  for (;;) {
    const run = await askFor("run");
    running = run.running;
    element("#run").textContent = running ? "Stop" : "Run";
    Object.assign(element("#progress"), { hidden: !running, value: run.fraction });
    element("#report").hidden = !run.reported;
    say("#log", run.log + run.failure);
    if (!running) return run.reported;
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
}

async function figure() {
  await new Promise((resolve) => {
    map.once("rendercomplete", resolve);
    map.render();
  });
  const [width, height] = map.getSize() ?? [0, 0];
  const canvas = new OffscreenCanvas(width * devicePixelRatio, height * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (/** @type {unknown} */ (canvas.getContext("2d")));
  const scale = new DOMMatrix().scale(devicePixelRatio);
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.imageSmoothingEnabled = false;
  for (const layer of map.getViewport()?.querySelectorAll(".ol-layer canvas") ?? []) {
    if (!(layer instanceof HTMLCanvasElement) || !layer.width) continue;
    pen.setTransform(scale.multiply(new DOMMatrix(layer.style.transform)));
    pen.drawImage(layer, 0, 0);
  }
  pen.setTransform(scale.translate(10, height - 120));
  drawKey(pen);
  pen.setTransform(scale);
  const compared = state.sides.length > 1;
  const captions = [compared ? describe(0) : "", [compared && describe(1), isPreview() && "preview from reduced data"].filter(Boolean).join("; ")];
  Object.assign(pen, { fillStyle: "#fff", strokeStyle: "#000", lineWidth: 3, font: "13px system-ui, sans-serif" });
  captions.forEach((caption, right) => {
    pen.textAlign = right ? "right" : "left";
    pen.strokeText(caption, right ? width - 10 : 10, 22);
    pen.fillText(caption, right ? width - 10 : 10, 22);
  });
  download(await canvas.convertToBlob(), fileName("figure.png"));
}

const runParameters = () => ({ ...parameters(), within: String(find("#within", HTMLInputElement).checked) });

async function showCommand() {
  await drawing.kept;
  const { command, drawn } = await askFor("command", runParameters());
  say("#command", command);
  element("#drawn").hidden = !drawn;
}

offer("#within", showCommand);
offer("#take", async () => {
  dialog.showModal();
  await showCommand();
  if (!running) await follow();
});
offer("#copy", async () => {
  await navigator.clipboard.writeText(element("#command").textContent ?? "");
  await save();
});
offer("#run", async () => {
  if (running) return ask("run", {}, { method: "DELETE" });
  await ask("run", runParameters(), { method: "POST" });
  // After a long run the browser may refuse a new tab, which leaves the link.
  return (await follow()) && open("results/report.html");
});
offer("#figure", figure);
offer("#table", async () => download(new Blob([(await askFor("statistics", parameters())).table]), fileName("summary.csv")));
offer("#geojson", async () => download(await (await ask("regions.geojson", parameters())).blob(), fileName("geojson")));
