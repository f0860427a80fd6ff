/**
 * Returns the element that the page must have.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 */
export function find(selector, type, within = document) {
  const element = within.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`The page lacks ${selector}.`);
  return element;
}

/** @param {string} selector */
export const element = (selector) => find(selector, HTMLElement);

/**
 * @param {string} selector
 * @param {() => unknown} action
 */
export const onClick = (selector, action) => element(selector).addEventListener("click", () => action());

/**
 * Shows a text, and hides its place if there is none.
 * @param {string} selector
 * @param {string} text
 */
export function say(selector, text) {
  Object.assign(element(selector), { textContent: text, hidden: !text });
}

/**
 * Makes some buttons a choice of one, and returns the function that chooses.
 * @param {string} selector
 * @param {(value: string) => void} chosen
 */
export function choice(selector, chosen) {
  const buttons = [...element(selector).querySelectorAll("button")];
  /** @param {string} value */
  const choose = (value) => {
    for (const button of buttons) button.ariaPressed = String(button.value === value);
    chosen(value);
  };
  for (const button of buttons) button.addEventListener("click", () => choose(button.value));
  return choose;
}

/**
 * Clears a canvas, and returns a pen whose unit is a pixel of the page's layout.
 * @param {HTMLCanvasElement} canvas
 */
export function blank(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.fillStyle = pen.strokeStyle = getComputedStyle(document.body).color;
  return { pen, width, height };
}

/**
 * @param {Blob} content
 * @param {string} name
 */
export function download(content, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
