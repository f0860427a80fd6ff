// Shows the angle under the pointer or a finger. A map's angles are a script of their own, loaded on first use.
"use strict";
{
  /** @typedef {{format: number, width: number, height: number, columns: number, rows: number}} Grid */

  const readout = /** @type {HTMLElement} */ (document.getElementById("readout"));
  /** By address, and null while loading. @type {Map<string, (Grid & {cells: Uint8Array}) | null>} */
  const grids = new Map();
  /** @type {PointerEvent | undefined} */
  let pointer;

  /** @param {string} address */
  const load = (address) => {
    grids.set(address, null);
    document.head.append(Object.assign(document.createElement("script"), { src: address }));
  };

  /** Those scripts call this. Format 1 is not compressed. @param {Grid & {cells: string}} grid */
  const orientpipeAngles = async (grid) => {
    const address = document.currentScript?.getAttribute("src") ?? "";
    const stored = new Blob([Uint8Array.from(atob(grid.cells), (letter) => letter.charCodeAt(0))]).stream();
    const cells = await new Response(grid.format > 1 ? stored.pipeThrough(new DecompressionStream("gzip")) : stored).arrayBuffer();
    grids.set(address, { ...grid, cells: new Uint8Array(cells) });
    update();
  };
  Object.assign(window, { orientpipeAngles });

  /**
   * The picture is centred in its box and keeps its shape.
   * @param {HTMLImageElement} image @param {Grid & {cells: Uint8Array}} grid @param {PointerEvent} at
   */
  const describe = (image, grid, at) => {
    const box = image.getBoundingClientRect();
    const scale = Math.min(box.width / image.naturalWidth, box.height / image.naturalHeight);
    const across = 0.5 + (at.clientX - box.left - box.width / 2) / (scale * image.naturalWidth);
    const down = 0.5 + (at.clientY - box.top - box.height / 2) / (scale * image.naturalHeight);
    if (!(across >= 0 && across < 1 && down >= 0 && down < 1)) return "";
    const column = Math.floor(across * grid.columns), row = Math.floor(down * grid.rows);
    const x = Math.floor(((2 * column + 1) * grid.width) / (2 * grid.columns));
    const y = Math.floor(((2 * row + 1) * grid.height) / (2 * grid.rows));
    const [low, high, percent] = grid.cells.subarray(3 * (row * grid.columns + column)).subarray(0, 3);
    const tenths = low + 256 * high;
    const place = `x ${x}, y ${y}`;
    if (tenths === 0) return `no orientation\n${place}`;
    return `${((tenths - 901) / 10).toFixed(1)}°\ncoherence ${(percent / 100).toFixed(2)}\n${place}`;
  };

  const pointedMap = () => (pointer?.target instanceof HTMLImageElement && pointer.target.dataset.angles ? pointer.target : undefined);

  const update = () => {
    const map = pointedMap(), address = map?.dataset.angles ?? "";
    if (map && !grids.has(address)) load(address);
    const grid = grids.get(address);
    readout.textContent = map && grid && pointer ? describe(map, grid, pointer) : "";
    readout.hidden = readout.textContent === "";
    if (readout.hidden || !pointer) return;
    const below = pointer.pointerType === "mouse" ? 14 : -readout.offsetHeight - 30; // a finger would hide it
    readout.style.left = `${Math.min(pointer.clientX + 14, innerWidth - readout.offsetWidth - 20)}px`;
    readout.style.top = `${Math.max(4, Math.min(pointer.clientY + below, innerHeight - readout.offsetHeight - 4))}px`;
  };

  /** @param {PointerEvent} [event] */
  const follow = (event) => {
    pointer = event;
    update();
  };
  addEventListener("pointermove", follow);
  addEventListener("pointerdown", follow);
  addEventListener("scroll", () => follow());
  // A tap reads the angle. The links under the map open it.
  addEventListener("click", (event) => {
    if (pointer?.pointerType !== "mouse" && event.target === pointedMap()) event.preventDefault();
  });
}
