// Shows the angle under the pointer. A map's angles are a script of their own, loaded on first use.
"use strict";
{
  const readout = document.getElementById("readout");
  const grids = new Map(); // by address; null while loading
  let pointer;

  const load = (address) => {
    grids.set(address, null);
    const script = Object.assign(document.createElement("script"), { src: address });
    document.head.append(script);
  };

  window.orientpipeAngles = (grid) => {
    grids.set(document.currentScript.getAttribute("src"), { ...grid, cells: atob(grid.cells) });
    update();
  };

  // The picture is centred in its box and keeps its shape.
  const describe = (image, grid) => {
    const box = image.getBoundingClientRect();
    const scale = Math.min(box.width / image.naturalWidth, box.height / image.naturalHeight);
    const across = 0.5 + (pointer.clientX - box.left - box.width / 2) / (scale * image.naturalWidth);
    const down = 0.5 + (pointer.clientY - box.top - box.height / 2) / (scale * image.naturalHeight);
    if (!(across >= 0 && across < 1 && down >= 0 && down < 1)) return "";
    const column = Math.floor(across * grid.columns), row = Math.floor(down * grid.rows);
    const x = Math.floor(((2 * column + 1) * grid.width) / (2 * grid.columns));
    const y = Math.floor(((2 * row + 1) * grid.height) / (2 * grid.rows));
    const [low, high, percent] = [0, 1, 2].map((i) => grid.cells.charCodeAt(3 * (row * grid.columns + column) + i));
    const tenths = low + 256 * high;
    const place = `x ${x}, y ${y}`;
    if (tenths === 0) return `no orientation\n${place}`;
    return `${((tenths - 901) / 10).toFixed(1)}°\ncoherence ${(percent / 100).toFixed(2)}\n${place}`;
  };

  const update = () => {
    const address = pointer?.target.dataset?.angles;
    if (address && !grids.has(address)) load(address);
    const grid = grids.get(address);
    readout.textContent = grid ? describe(pointer.target, grid) : "";
    readout.hidden = readout.textContent === "";
    if (readout.hidden) return;
    readout.style.left = `${Math.min(pointer.clientX + 14, innerWidth - readout.offsetWidth - 20)}px`;
    readout.style.top = `${Math.min(pointer.clientY + 14, innerHeight - readout.offsetHeight - 4)}px`;
  };

  const follow = (event) => {
    pointer = event;
    update();
  };
  addEventListener("mousemove", follow);
  addEventListener("scroll", () => follow(undefined));
}
