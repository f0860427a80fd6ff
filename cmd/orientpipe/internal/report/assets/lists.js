// Sorts, filters and pages each section's table and cards. Only one pageful is ever laid out.
"use strict";

/**
 * The place in a list. It is kept in the browser's history, so that Back returns to it.
 * @typedef {{column: number, sign: number, filter: string, page: number}} Place
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 */
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** @param {HTMLElement} section */
const setUpList = (section) => {
  const pageSize = Number(document.body.dataset.pageSize);
  const table = section.querySelector("table");
  const gallery = section.querySelector(".gallery");
  if (!table && !gallery) return;
  const cards = [...section.querySelectorAll("article")];
  const headings = [...section.querySelectorAll("th")];
  /** @type {HTMLElement[]} */
  const items = table ? [...table.tBodies[0].rows] : cards;
  /** @param {HTMLElement} item */
  const cardOf = (item) => cards[Number(item.dataset.card) - 1];
  /** A cell's text, without its note. @param {HTMLElement} item @param {number} column */
  const textOf = (item, column) => item.children[column]?.firstChild?.textContent ?? "";
  const searched = table ? headings.filter((heading) => !heading.matches(".number")).map((heading) => heading.cellIndex) : [0];
  const linked = items.some(cardOf);
  /** @type {Place} */
  const place = { column: -1, sign: 1, filter: "", page: 0, ...history.state?.[section.id] };
  /** @type {{status: HTMLElement, previous: HTMLButtonElement, next: HTMLButtonElement}[]} */
  const pagers = [];
  const printed = create("p", { className: "printed" });
  let sorted = items, matching = items;
  let shown = [...items.slice(0, pageSize), ...(linked ? cards.slice(0, pageSize) : [])];
  if (table && !linked) cards.forEach((card) => (card.hidden = false));

  /** On paper, a table has all its rows. @param {boolean} printing */
  const show = (printing) => {
    const first = place.page * pageSize;
    const visible = matching.slice(first, first + pageSize);
    const rows = table && printing ? matching : visible;
    for (const element of shown) element.hidden = true;
    shown = [...rows, ...new Set(visible.map(cardOf).filter(Boolean))];
    for (const element of shown.toReversed()) {
      element.hidden = false;
      element.parentElement?.prepend(element);
    }
    for (const row of table ? rows : []) {
      headings.forEach((heading, i) => row.children[i]?.classList.toggle("number", heading.matches(".number")));
    }
    const range = visible.length ? `${first + 1}–${first + visible.length} of ${matching.length}` : "no match";
    for (const { status, previous, next } of pagers) {
      status.textContent = range;
      previous.disabled = place.page === 0;
      next.disabled = first + pageSize >= matching.length;
    }
    printed.textContent = (place.filter ? `Only the ${matching.length} of ${items.length} that match “${place.filter}” are listed. ` : "") +
      (gallery && visible.length < matching.length ? `The pictures are those of ${range}.` : "");
  };

  const sort = () => {
    const heading = headings[place.column];
    if (!heading) return;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", place.sign > 0 ? "ascending" : "descending");
    /** @type {(a: string, b: string) => number} */
    const compare = heading.matches(".number") ? (a, b) => parseFloat(a) - parseFloat(b) : new Intl.Collator("en", { numeric: true }).compare;
    sorted = items
      .map((item) => ({ item, key: textOf(item, place.column) }))
      .toSorted((a, b) => Number(a.key === "") - Number(b.key === "") || place.sign * compare(a.key, b.key)) // empty cells go last
      .map(({ item }) => item);
  };

  const filter = () => {
    const wanted = place.filter.toLowerCase();
    matching = wanted ? sorted.filter((item) => searched.some((column) => textOf(item, column).toLowerCase().includes(wanted))) : sorted;
    place.page = Math.max(0, Math.min(place.page, Math.ceil(matching.length / pageSize) - 1));
    show(false);
  };

  /** @param {Partial<Place>} change */
  const go = (change) => {
    Object.assign(place, change);
    if ("column" in change) sort();
    filter();
    history.replaceState({ ...history.state, [section.id]: place }, "");
  };

  /** @param {boolean} withFilter */
  const newPager = (withFilter) => {
    /** @param {string} textContent @param {number} by */
    const turner = (textContent, by) => {
      const onclick = () => {
        go({ page: place.page + by });
        if (!withFilter) gallery?.scrollIntoView();
      };
      return create("button", { className: textContent.toLowerCase(), textContent, onclick });
    };
    const bar = create("div", { className: "pager" });
    const input = create("input", { type: "search", placeholder: "Filter by name", ariaLabel: "Filter by name", autocomplete: "off", value: place.filter });
    input.addEventListener("input", () => go({ filter: input.value, page: 0 }));
    const pager = { status: create("span", {}), previous: turner("Previous", -1), next: turner("Next", 1) };
    pagers.push(pager);
    if (withFilter) bar.append(input);
    bar.append(pager.status, pager.previous, pager.next);
    return bar;
  };

  for (const heading of headings) {
    const column = heading.cellIndex;
    heading.addEventListener("click", () => go({ column, sign: column === place.column ? -place.sign : 1, page: 0 }));
  }
  table?.addEventListener("click", ({ target }) => {
    const row = target instanceof Element && target.closest("td:first-child")?.parentElement;
    const card = row && cardOf(row);
    if (!card) return;
    gallery?.querySelector(".chosen")?.classList.remove("chosen");
    card.classList.add("chosen");
    card.scrollIntoView({ block: "center" });
  });
  if (items.length > pageSize) {
    (table?.parentElement ?? gallery)?.before(newPager(true), printed);
    gallery?.after(newPager(false));
    addEventListener("beforeprint", () => show(true));
    addEventListener("afterprint", () => show(false));
  }
  sort();
  filter();
};

document.querySelectorAll("section").forEach(setUpList);
