// Sorts, filters and pages each section's table and cards. Only one pageful is ever laid out.
"use strict";
for (const section of document.querySelectorAll("section")) {
  const pageSize = Number(document.body.dataset.pageSize);
  const table = section.querySelector("table.sortable");
  const gallery = section.querySelector(".cards");
  if (!table && !gallery) continue;
  const cards = gallery ? [...gallery.children] : [];
  const headings = table ? [...table.tHead.rows[0].cells] : [];
  const items = table ? [...table.tBodies[0].rows] : cards;
  const cardOf = (item) => cards[item.dataset.card - 1];
  const linked = items.some(cardOf);
  const pagers = [];
  let sorted = items, matching = items, wanted = "", page = 0;
  let shown = [...items.slice(0, pageSize), ...(linked ? cards.slice(0, pageSize) : [])];
  if (table && !linked) cards.forEach((card) => (card.hidden = false));

  const show = () => {
    const visible = matching.slice(page * pageSize, (page + 1) * pageSize);
    for (const element of shown) element.hidden = true;
    shown = [...visible, ...new Set(visible.map(cardOf).filter(Boolean))];
    for (const element of [...shown].reverse()) {
      element.hidden = false;
      element.parentNode.prepend(element);
    }
    for (const row of table ? visible : []) {
      headings.forEach((heading, i) => row.cells[i]?.classList.toggle("number", heading.matches(".number")));
    }
    for (const { status, previous, next } of pagers) {
      const first = page * pageSize;
      status.textContent = visible.length ? `${first + 1}–${first + visible.length} of ${matching.length}` : "no match";
      previous.disabled = page === 0;
      next.disabled = first + pageSize >= matching.length;
    }
  };

  const refilter = () => {
    matching = sorted.filter((item) => item.firstElementChild.textContent.toLowerCase().includes(wanted));
    page = 0;
    show();
  };

  const sortBy = (heading) => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const compare = heading.matches(".number")
      ? (a, b) => parseFloat(a) - parseFloat(b)
      : new Intl.Collator("en", { numeric: true }).compare;
    const column = heading.cellIndex;
    sorted = items
      .map((item) => ({ item, key: item.cells[column]?.textContent ?? "" }))
      .sort((a, b) => (a.key === "") - (b.key === "") || sign * compare(a.key, b.key)) // empty cells go last
      .map(({ item }) => item);
    refilter();
  };

  const addPager = (withFilter) => {
    const bar = Object.assign(document.createElement("div"), { className: "pager" });
    const add = (tag, properties) => bar.appendChild(Object.assign(document.createElement(tag), properties));
    const turn = (by) => () => {
      page += by;
      show();
      if (!withFilter) gallery.scrollIntoView();
    };
    if (withFilter) {
      const oninput = (event) => {
        wanted = event.target.value.toLowerCase();
        refilter();
      };
      add("input", { type: "search", placeholder: "Filter by name", ariaLabel: "Filter by name", oninput });
    }
    pagers.push({
      status: add("span", {}),
      previous: add("button", { className: "previous", textContent: "Previous", onclick: turn(-1) }),
      next: add("button", { className: "next", textContent: "Next", onclick: turn(1) }),
    });
    return bar;
  };

  for (const heading of headings) heading.onclick = () => sortBy(heading);
  table?.addEventListener("click", ({ target }) => {
    const card = target.matches("td:first-child") && cardOf(target.parentNode);
    if (!card) return;
    gallery.querySelector(".chosen")?.classList.remove("chosen");
    card.classList.add("chosen");
    card.scrollIntoView({ block: "center" });
  });
  if (items.length > pageSize) {
    (table?.parentNode ?? gallery).before(addPager(true));
    gallery?.after(addPager(false));
  }
  show();
}
